#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "analysis/results/compare_outcome.hpp"

// What `fix` and `compare` tell of a comparison of results.
namespace coalesce {

const char* name_of(VerifiedBy evidence);

// Whole sentences on what was compared, how closely, and what was left out.
std::string comparison_text(const Comparison& comparison);
nlohmann::ordered_json comparison_json(const Comparison& comparison);

std::string runs_text(const std::set<std::size_t>& counts);  // "3 runs", "3 to 8 runs"

std::string compare_text(const CompareOutcome& outcome, std::size_t top);
std::string compare_json(const CompareOutcome& outcome);

}  // namespace coalesce
