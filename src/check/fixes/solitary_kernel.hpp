#pragma once

#include "check/fixes/plan.hpp"
#include "check/flow/thread_coordinates.hpp"

namespace check {

// What edits to the threads of a kernel need to know of it. It is solitary if they never meet.
struct SolitaryKernel {
  Evaluator values;
  ThreadCoordinates coordinates;
  std::vector<PlacedAccess> accesses;
  std::vector<const PlacedAccess*> wasteful;  // those that the fix names
  bool has_atomics_or_prints = false;
  std::string why_threads_meet;  // such as a barrier, shared memory or a warp operation
  std::string why_lanes_matter;  // the same without __syncthreads and what it protects
  // Both count on it that these functions of other files keep to their arguments. Each symbol has its
  // obstacle.
  std::map<std::string, std::string> outside_calls;

  SolitaryKernel(const Program& program, const clang::FunctionDecl& kernel, const common::OnLines& fix);
  const clang::FunctionDecl& function() const { return values.top().function; }
  std::string place() const { return values.program.place_name(function().getLocation()); }
  void require_plain_outside_calls(FixPlan& plan) const;
};

// Calls `plan_kernel` for each instance of the kernel that makes the accesses.
void for_each_kernel(const Program& program, const common::OnLines& fix, FixPlan& plan,
                     llvm::function_ref<void(SolitaryKernel&)> plan_kernel);
// The same, but it refuses the plan if the kernel's threads meet.
void for_each_solitary_kernel(const Program& program, const common::OnLines& fix, FixPlan& plan,
                              llvm::function_ref<void(SolitaryKernel&)> plan_kernel);

// How much an address grows from one thread to the next, if that is a constant other than zero.
std::optional<std::int64_t> constant_step(const Formula& address, const Atom& index);

}  // namespace check
