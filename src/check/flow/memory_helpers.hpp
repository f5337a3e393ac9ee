// The small host functions that a program wraps around cudaMalloc, cudaMemcpy and cudaFree.
#pragma once

#include "check/ast/program.hpp"

namespace check {

// It returns null, or the start of a new allocation to which it keeps no other pointer.
bool returns_new_memory(const Program& program, const clang::FunctionDecl& function);

// It always sets a `T*&`, or what a `T**` points to, to such memory.
bool allocates_through(const Program& program, const clang::FunctionDecl& function, unsigned parameter);

enum class HelperRole {
  none,
  reads,   // it copies from the memory, and has finished when it returns
  writes,  // or to it, or fills it
  frees,
};
// What it does with a pointer parameter, if that is all.
HelperRole role_of(const Program& program, const clang::FunctionDecl& function, unsigned parameter);

// Whether it, or anything that it calls, might launch a kernel or use a global or member pointer to
// `element`.
bool may_find_arrays_of(const Program& program, const clang::FunctionDecl& function, clang::QualType element);

}  // namespace check
