#pragma once

#include "check/fixes/plan.hpp"
#include "check/flow/thread_coordinates.hpp"

namespace check {

// A kernel whose threads never meet: it has no barrier, shared memory or warp operation.
struct SolitaryKernel {
  Evaluator values;
  ThreadCoordinates coordinates;
  std::vector<PlacedAccess> accesses;
  std::vector<const PlacedAccess*> wasteful;  // those that the fix names
  bool has_atomics_or_prints = false;

  SolitaryKernel(const Program& program, const clang::FunctionDecl& kernel, const common::OnLines& fix);
  const clang::FunctionDecl& function() const { return values.top().function; }
  std::string place() const { return values.program.place_name(function().getLocation()); }
};

// Calls `plan_kernel` for each instance of the kernel that makes the accesses, or refuses the plan.
void for_each_solitary_kernel(const Program& program, const common::OnLines& fix, FixPlan& plan,
                              llvm::function_ref<void(SolitaryKernel&)> plan_kernel);

// How much an address grows from one thread to the next, if that is a constant other than zero.
std::optional<std::int64_t> constant_step(const Formula& address, const Atom& index);

}  // namespace check
