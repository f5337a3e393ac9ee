#pragma once

#include "check/fixes/plan.hpp"
#include "check/flow/row_length.hpp"

namespace check {

// The definition of a function that gives each index its new place, for rows of a constant length. The array
// needs room for 32 more rows.
std::string index_function(const std::string& name, const RowLength& length);

// `__device__ float rows[N][12]` becomes `rows[12][N]`, and one with a single extent gets that function.
void transpose_device_variables(const Program& program, const common::Interleave& fix, FixPlan& plan);

}  // namespace check
