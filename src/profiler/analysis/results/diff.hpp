#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

// A kernel in both runs, or in only one.
struct KernelPair {
  const KernelResult* before = nullptr;
  const KernelResult* after = nullptr;
  std::optional<double> speed_up;  // measured
  bool efficiency_changed = false;
  bool is_left_out = false;  // of the run that lacks it, by -k
  bool is_slower = false;    // by more than timings vary
  bool wastes_more = false;
};

// Points into the two results, which must outlive it.
struct RunDiff {
  const RunResult* before = nullptr;
  const RunResult* after = nullptr;
  std::vector<KernelPair> pairs;  // in the order of `before`, then the new kernels
  std::vector<Remark> warnings;
  // Of all launches, but for kernels that one run did not time or left out. Both are 0 if none remain.
  double seconds_before = 0, seconds_after = 0;
  std::size_t untimed = 0;  // kernels
};

RunDiff compare(const RunResult& before, const RunResult& after);

}  // namespace coalesce
