#pragma once

#include "check/fixes/plan.hpp"

namespace check {

// For `__device__ float rows[N][12]`, which becomes `rows[12][N]`.
void transpose_device_variables(const Program& program, const common::Interleave& fix, FixPlan& plan);

}  // namespace check
