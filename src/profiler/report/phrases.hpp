#pragma once

#include <optional>
#include <string>

#include "analysis/results/results.hpp"

// How every format spells a value. What is unknown is "?", and what does not occur is "none".
namespace coalesce {

std::string percent(double value);                      // from 0 to 100
std::string share(const std::optional<double>& value);  // from 0 to 1
std::string efficiency_text(const Figure& figure);
std::string duration_text(const std::optional<double>& seconds);
std::string waste_text(const KernelResult& kernel);
std::string speed_up_text(const std::optional<double>& speed_up);
std::string counted(std::uint64_t count, const std::string& noun);  // "1 rank", "4 ranks"
std::string rank_text(const std::string& rank);                     // short enough for a table
std::string location_text(const SourceLocation& location);          // the file's name alone
std::string site_text(const Site& site);
std::string changes_text(const Advice& advice);  // "load 50% -> 100%, store 50% -> 100%"
std::string fields_text(const StructInfo& type);

// "measured by counters on NVIDIA H200", or that it is predicted.
std::string provenance_text(const RunResult& run);

}  // namespace coalesce
