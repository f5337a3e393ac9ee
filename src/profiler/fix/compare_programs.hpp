#pragma once

#include <functional>

#include "analysis/results/compare_outcome.hpp"
#include "session/record.hpp"

namespace coalesce {

struct CompareOptions {
  std::vector<std::string> new_command;  // the old one is the run's own
};

// Runs two builds of a program, with the comparison and the timing that `fix` uses. Throws FixStopped if the
// old one fails, and StartError. If it `is_exact`, a change of rounding is a difference too.
CompareOutcome compare_programs(const RunOptions& old_program, const CompareOptions& options,
                                std::optional<std::size_t> runs, bool is_exact,
                                const std::function<void(const std::string&)>& progress);

}  // namespace coalesce
