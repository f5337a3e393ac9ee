// Whether two accesses of a kernel can reach the same memory, at any launch.
#pragma once

#include "check/flow/project_facts.hpp"

namespace check {

// An lvalue in memory, as `a[i]` or `p->x`, or a pointer that is no lvalue. It stands in a kernel, or in a
// function that kernels call.
struct MemoryAccess {
  const clang::Expr* expression;
  const clang::FunctionDecl* function;
};

struct Apart {
  // Why they might overlap, as "both may lie in 'table', in the launch at app.cu:9"; empty if they cannot.
  std::function<std::string(const ProjectFacts&)> obstacle;
  std::string assumption;  // "'in' and 'out' never overlap in 'halve'"
};

// They are apart if they lie in different allocations or variables, or if `__restrict__` promises it.
Apart never_overlap(const Program& program, const MemoryAccess& first, const MemoryAccess& second);

// What is left of an access without its indices, fields and casts: a pointer, a variable, `this` or a call.
const clang::Expr& stem_of(const clang::Expr& access);

// The parameter or the array that the access is derived from, through indices, fields and local pointers.
// Null if there may be several, or if the pointer was read from memory.
const clang::VarDecl* base_of(const MemoryAccess& access);

}  // namespace check
