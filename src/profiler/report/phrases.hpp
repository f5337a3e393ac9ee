#pragma once

#include <optional>
#include <string>

#include "analysis/results/listing.hpp"
#include "analysis/results/results.hpp"

// How every format spells a value. What is unknown is "?", and what does not occur is "none".
namespace coalesce {

std::string percent(double value);                                          // from 0 to 100
std::string share(const std::optional<double>& value);                      // from 0 to 1
std::string share_below(const std::optional<double>& value);                // "<12%"
std::string share_in_words(double value, const char* qualifier = "about");  // "about 12%", "under 1%"
std::string factor_text(double value);  // of a prediction: "1.05x", "2.5x", "12x"
std::string number_text(double value);  // never with an exponent
std::string efficiency_text(const Figure& figure);
std::string duration_text(const std::optional<double>& seconds);
std::string waste_text(const KernelResult& kernel);
std::string banks_text(const KernelResult& kernel);  // "16x"
std::string local_text(const KernelResult& kernel);
std::string speed_up_text(const std::optional<double>& speed_up);
std::string rank_text(const std::string& rank);  // short enough for a table
std::string site_text(const Site& site);

// "load efficiency 50% -> 100%, store 50% -> 100%"
std::string changes_text(const std::vector<EfficiencyChange>& changes);

// That, or the change in what else its cause counts.
std::string after_text(const Advice& advice);

std::string fields_text(const StructInfo& type);

// "measured by counters on NVIDIA H200", or that it is predicted.
std::string provenance_text(const RunResult& run);

}  // namespace coalesce
