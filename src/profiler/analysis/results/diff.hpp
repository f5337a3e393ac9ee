#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

// A kernel in both runs, or in only one.
struct KernelPair {
  const KernelResult* before = nullptr;
  const KernelResult* after = nullptr;
  std::optional<double> speed_up;  // measured
  bool efficiency_changed = false;
};

// Points into the two results, which must outlive it.
struct RunDiff {
  const RunResult* before = nullptr;
  const RunResult* after = nullptr;
  std::vector<KernelPair> pairs;  // in the order of `before`, then the new kernels
  std::vector<Remark> warnings;
};

RunDiff compare(const RunResult& before, const RunResult& after);

}  // namespace coalesce
