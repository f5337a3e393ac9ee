#pragma once

#include "analysis/access/plans.hpp"

// Fixes that leave the data where it is, and give it to other threads.
namespace coalesce {

// None unless the sample requests show both, and agree.
std::optional<ThreadSteps> thread_steps(const Launch& launch, const AccessGroup& group);

// Each warp lies in one row of threads: along what is x now, or along y.
PlanAfter with_warps_along(bool along_y, const Launch& launch, const AccessGroup& group);

// Whether each thread loops along enough neighbouring elements to occupy a warp.
bool walks_long_row(const AccessGroup& group);

// A warp does the work of one thread, and its lanes share out the rounds of the loop.
PlanAfter with_a_warp_per_thread(const AccessGroup& group);

}  // namespace coalesce
