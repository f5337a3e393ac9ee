#pragma once

#include "analysis/results/fix_outcome.hpp"

namespace coalesce {

struct KernelTimes {
  std::string label;
  std::optional<CostChange> seconds;  // over all launches; none if it could not be timed
  bool is_new = false;
  bool is_gone = false;
};

// What `coalesce-report compare` found. A program whose output or files differ is not timed.
struct CompareOutcome {
  std::vector<std::string> old_command, new_command;
  Comparison comparison;
  // Where memory differs, as it does when an edit stores a buffer in another layout: the rest, if that is the
  // same.
  std::optional<Comparison> beside_memory;
  std::vector<KernelTimes> kernels;
  std::optional<CostChange> total;
  std::set<std::size_t> runs;  // how often the builds were timed
};

}  // namespace coalesce
