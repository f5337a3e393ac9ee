// The least and the most that an integer can be, for any input.
#pragma once

#include <array>
#include <functional>

#include "check/ast/program.hpp"
#include "check/flow/history.hpp"

namespace check {

// Doubles hold every index exactly, and do not overflow.
struct Range {
  double low, high;
};

inline constexpr double most_threads_in_block = 1024;

// Of blockDim.x, y and z.
struct Block {
  std::array<Range, 3> extents{
      {{1, most_threads_in_block}, {1, most_threads_in_block}, {1, most_threads_in_block}}};
};

// It holds nothing of the syntax tree, so it can be asked once the launches of every file are known.
using Bounds = std::function<Range(const Block&)>;

// 0 for threadIdx.x, if `variable` is "threadIdx".
std::optional<std::size_t> axis_of(const clang::Expr& expression, llvm::StringRef variable);
std::optional<double> constant_value(const clang::Expr* expression, const clang::ASTContext& context);

class Ranges {
 public:
  explicit Ranges(const clang::FunctionDecl& function)
      : parents(function.getBody()), function_(function), context_(function.getASTContext()) {}

  // Where it stands in the function.
  Bounds of(const clang::Expr& expression) const { return of(expression, 0); }

  const clang::ParentMap parents;

 private:
  Bounds of(const clang::Expr& expression, int depth) const;
  Bounds computed(const clang::Expr& expression, int depth) const;
  Bounds assigned(const clang::VarDecl& variable, llvm::ArrayRef<Earlier> history, int depth) const;
  Bounds narrowed(Bounds bounds, const clang::Expr& expression, llvm::ArrayRef<Earlier> history,
                  int depth) const;
  bool is_at_most(const clang::Expr& a, const clang::Expr& b) const;
  Range whole(clang::QualType type) const;

  const clang::FunctionDecl& function_;
  const clang::ASTContext& context_;
};

}  // namespace check
