#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

// Fills in the figures of shared and local memory, and says why any is unknown. `result` has its engine.
void add_space_figures(const Kernel& kernel, KernelResult& result);

}  // namespace coalesce
