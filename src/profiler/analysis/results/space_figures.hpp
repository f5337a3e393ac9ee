#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

// Whether it is the swap of a loop that reads a word and tries to replace it, as ptxas makes of most atomics
// on shared memory. The patch changes how often that is tried.
bool is_retried(const AccessProfile& profile, const Instruction& atomic);

// Fills in the figures of shared and local memory, and says why any is unknown. `result` has its engine.
void add_space_figures(const Kernel& kernel, KernelResult& result);

}  // namespace coalesce
