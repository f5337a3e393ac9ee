#pragma once

#include "check/fixes/element_kernel.hpp"

namespace check {

// An array of which the work for each index uses the element at that index, so that many can move at once.
struct ElementArray {
  std::string start;  // as it is written before the work
  std::vector<const clang::Expr*> mentions;
  bool is_read = false;  // also if it may keep some of its value
  bool is_written = false;
};

// Those elements are read before the work and written after it. It adds to the plan what that needs of the
// other accesses.
std::vector<ElementArray> element_arrays_of(const Program& program, const clang::FunctionDecl& function,
                                            const ElementKernel& kernel, FixPlan& plan);

}  // namespace check
