#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

inline double efficiency_of(double bytes, double sectors) { return 100 * bytes / (sector_bytes * sectors); }

// The launch's warps over those that were counted; none if the grid is unknown.
std::optional<double> scale_to_launch(const AccessProfile& profile);

// Whether a model's profile gives the sectors and efficiency that the counters measured on the same launch.
bool reproduces(const AccessProfile& predicted, const CounterSample& measured);

// The profiles that speak for the kernel: the measured ones if there are any.
std::vector<const AccessProfile*> best_profiles(const Kernel& kernel);

// Fills in the engine, the figures and the waste.
void add_figures(const Kernel& kernel, KernelResult& result);

}  // namespace coalesce
