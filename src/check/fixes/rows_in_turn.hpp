#pragma once

#include "check/fixes/solitary_kernel.hpp"

namespace check {

// The lanes that reach a loop along a row together run it for each of them in turn. The launch and all other
// code stay as they are, so the kernel may have barriers and shared memory.
void plan_rows_in_turn(SolitaryKernel& kernel, FixPlan& plan);

}  // namespace check
