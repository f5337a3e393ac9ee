// Expressions of a loop, as they would be written before it.
#pragma once

#include "check/fixes/statement_text.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

class LoopText {
 public:
  LoopText(const Program& program, const clang::FunctionDecl& function, const clang::Stmt& loop,
           const MemoryUses& uses);

  // None unless it means the same in each iteration, provided that the memory which it reads stays the same.
  std::optional<std::string> before(const clang::Expr& expression) const {
    return spelled(expression, nullptr);
  }
  // An access at each end of the loop's count, if all its others lie between those two.
  std::optional<std::pair<std::string, std::string>> at_ends(const clang::Expr& access) const;
  // A test for the first iteration, which is empty if there always is one. None if the loop cannot be
  // skipped.
  std::optional<std::string> runs() const;

  // What an expression reads on its way, such as the index in `a[indices[i]]`.
  std::vector<const MemoryUse*> loads_for(const clang::Expr& expression) const;

  const clang::ParentMap parents;

 private:
  std::optional<std::string> spelled(const clang::Expr& expression, const std::string* count) const;
  const clang::Expr* definition_of(const clang::VarDecl& variable) const;
  bool is_declared_within(const clang::VarDecl& variable) const;
  bool stays(const clang::DeclRefExpr& mention) const;
  bool is_monotonic(const clang::Expr& expression) const;
  std::optional<std::string> first_count() const;

  const Program& program_;
  const clang::FunctionDecl& function_;
  const clang::Stmt& loop_;
  const MemoryUses& uses_;
  const clang::VarDecl* counter_ = nullptr;
  const clang::Expr* start_ = nullptr;
};

}  // namespace check
