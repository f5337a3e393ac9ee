#pragma once

#include "analysis/access/replay.hpp"

// Fixes that leave the data where it is, and give it to other threads.
namespace coalesce {

// An unrolled loop has an instruction for each of several neighbours, and each steps over the others.
constexpr std::int64_t most_unrolled = 64;

WarpRequest stepping_lanes(std::uint64_t start, std::int64_t step);

// None unless the sample requests show both, and nearly all agree. A flat launch has no step in y.
std::optional<ThreadSteps> thread_steps(const Launch& launch, const AccessGroup& group);

// Whether the threads along x are known to leave gaps between their elements.
bool steps_over_data(const AccessGroup& group);

// Each warp lies in one row of threads: along what is x now, or along y.
PlanAfter with_warps_along(bool along_y, const Launch& launch, const AccessGroup& group);

// Whether each thread loops along enough neighbouring elements to occupy a warp.
bool walks_long_row(const AccessGroup& group);

// The same of rows that differ in length, where a warp takes as long as its longest row.
bool walks_ragged_row(const AccessGroup& group);

}  // namespace coalesce
