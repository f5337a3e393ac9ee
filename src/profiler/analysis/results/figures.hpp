#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

inline double efficiency_of(double bytes, double sectors) { return 100 * bytes / (sector_bytes * sectors); }

// The launch's work over what was counted of it; none if either is unknown.
std::optional<double> scale_to_launch(const AccessProfile& profile);

// Whether the launch may make such accesses although the sample did not reach them.
bool has_unreached(const AccessProfile& profile, MemorySpace space,
                   std::optional<AccessKind> kind = std::nullopt);

// Whether a model's profile gives the sectors and efficiency that the counters measured on the same launch.
bool reproduces(const AccessProfile& predicted, const CounterSample& measured);

// The profiles that speak for the kernel: the measured ones if there are any.
std::vector<const AccessProfile*> best_profiles(const Kernel& kernel);

// Fills in the engine, the figures and the waste.
void add_figures(const Kernel& kernel, KernelResult& result);

}  // namespace coalesce
