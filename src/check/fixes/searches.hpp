// A loop that breaks when it has found something. Each lane can search its own share of the iterations.
#pragma once

#include "check/fixes/lane_loops.hpp"

namespace check {

// Empty if all that outlasts the loop is whether it found anything, and where it stopped.
std::string why_lanes_cannot_search(const Program& program, const SharedLoop& loop);

// The other lanes go on after one has found something, so what later iterations read must be there.
void require_readable_to_the_end(SolitaryKernel& kernel, const SharedLoop& loop, FixPlan& plan);

}  // namespace check
