#pragma once

#include <string>

#include "analysis/results/fix_outcome.hpp"

// What `coalesce-report fix` tells.
namespace coalesce {

std::string edit_name(const Attempt& attempt);  // "alignas(16) on Particle"

// `run` is of the unedited program, and `patch_file` is empty if the patch follows the text.
std::string fix_text(const FixOutcome& outcome, const RunResult& run, const std::string& patch_file,
                     std::size_t top);

// A JSON report, with the outcome as its member "fix".
std::string with_fix_member(const std::string& json_report, const FixOutcome& outcome);

}  // namespace coalesce
