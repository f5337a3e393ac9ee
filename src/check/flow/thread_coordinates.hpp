// How a kernel uses threadIdx and its kin.
#pragma once

#include "check/flow/placed_accesses.hpp"

namespace check {

struct ExpressionIn {
  const clang::Expr* expression;
  const CallFrame* frame;
};

// Where a value goes next as it is: to the mentions of the variable or parameter that it is the only value
// of, or to the call that returns it. None if it goes anywhere else.
std::optional<std::vector<ExpressionIn>> copies_of(Evaluator& values, const ExpressionIn& value);

// A thread's position along an axis is `blockIdx.x * blockDim.x + threadIdx.x`.
struct AxisUse {
  std::vector<ExpressionIn> mentions;
  // What stands for blockDim, as 256 does in `blockIdx.x * 256`. Each launch must have that block.
  std::vector<ExpressionIn> widths;
  // The smallest expressions that depend on the position, and on nothing else of the axis.
  std::vector<ExpressionIn> positions;
  Formula position;
  bool counts_threads = false;  // with gridDim
  // Why the kernel needs more than the position and the number of threads; empty if it does not.
  std::string needs_blocks;
};

struct ThreadCoordinates {
  explicit ThreadCoordinates(Evaluator& values, llvm::ArrayRef<const clang::Stmt*> left_out = {});

  std::array<AxisUse, 3> axes;
  std::string obstacle;  // a coordinate is used whole
};

// The numbers that a thread's position must be below, for it to touch memory.
std::vector<Formula> bounds_on(const Formula& position, const std::vector<Limit>& limits);

bool holds_coordinates(const Formula& formula);

}  // namespace check
