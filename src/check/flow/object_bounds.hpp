// Whether code that is given one object could reach its neighbours in memory.
#pragma once

#include <clang/AST/ParentMap.h>

#include "check/ast/program.hpp"

namespace check {

// A call or a construction, with an operator's object left out of its arguments.
struct Invocation {
  const clang::FunctionDecl* callee = nullptr;  // null if it is not known
  llvm::ArrayRef<const clang::Expr*> arguments;

  // Null if the expression is no argument, or a variadic one.
  const clang::ParmVarDecl* parameter_for(const clang::Expr& argument) const;
};
std::optional<Invocation> invocation_in(const clang::Stmt* statement);

// The local variable that this is the initialiser of.
const clang::VarDecl* initialised_by(const clang::Expr& value, const clang::ParentMap& parents);

class ObjectBounds {
 public:
  explicit ObjectBounds(const Program& program) : program_(program) {}

  // It is read, written or lent, and no address that could be stepped is kept of it or of a part.
  bool holds_for_object(const clang::Expr& lvalue, const clang::FunctionDecl& function, int depth = 0);
  // Likewise, of the object that it points to.
  bool holds_for_pointer(const clang::Expr& pointer, const clang::FunctionDecl& function, int depth = 0);

  const clang::ParentMap& parents_in(const clang::FunctionDecl& function) { return parents_.of(function); }

 private:
  bool holds_for_name(const clang::VarDecl& variable, const clang::FunctionDecl& function, int depth);
  bool holds_for_argument(const Invocation& call, const clang::Expr& argument, int depth);
  bool holds_for_result(const clang::FunctionDecl& function, int depth);

  const Program& program_;
  ParentMaps parents_;
};

}  // namespace check
