#pragma once

#include "analysis/results/fix_outcome.hpp"

namespace coalesce {

struct KernelTimes {
  std::string label;
  std::optional<CostChange> seconds;  // over all launches; none if it could not be timed
  bool is_new = false;
  bool is_gone = false;
};

// What `coalesce-report compare` found. A program whose results differ is not timed.
struct CompareOutcome {
  std::vector<std::string> old_command, new_command;
  Comparison comparison;
  std::vector<KernelTimes> kernels;
  std::optional<CostChange> total;
  std::set<std::size_t> runs;  // how often the builds were timed
};

}  // namespace coalesce
