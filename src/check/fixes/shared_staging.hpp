// The statements with which every block fills its shared memory alike, before its threads go their own ways.
// Any number of blocks of the same shape can run them.
#pragma once

#include "check/fixes/solitary_kernel.hpp"

namespace check {

// Empty unless the threads meet nowhere else. The plan gets the conditions.
std::vector<const clang::Stmt*> shared_staging_of(SolitaryKernel& kernel, FixPlan& plan);

}  // namespace check
