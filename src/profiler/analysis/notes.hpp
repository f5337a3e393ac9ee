#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

// What can be said of a wasteful kernel from its counters alone.
Remark verdict_of(const Kernel& kernel, const KernelResult& result);

// The limits of one kernel's figures.
void add_kernel_notes(const Kernel& kernel, double unexplained_share, KernelResult& result);

// How to get more from the next run.
void add_hints(const Recording& recording, RunResult& run);

}  // namespace coalesce
