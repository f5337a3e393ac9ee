#pragma once

#include <clang/AST/ParentMap.h>

#include <map>

#include "check/ast/clang_ast.hpp"

namespace check {

// The parents in each function, with a constructor's initialisers.
class ParentMaps {
 public:
  const clang::ParentMap& of(const clang::FunctionDecl& function);

 private:
  std::map<const clang::FunctionDecl*, clang::ParentMap> known_;
};

// What an expression does to an object that it names, or to a member or element of it.
enum class ObjectUse {
  read,
  written,
  updated,     // read, and then written
  lent_const,  // through a pointer or reference to const
  lent,
};

ObjectUse use_of(const clang::Expr& object, const clang::ParentMap& parents);

// Whether they are written alike, but for parentheses and implicit conversions.
bool are_written_alike(const clang::Expr& a, const clang::Expr& b, const clang::ASTContext& context);

// An object that a statement reads or writes by itself, and not through a call.
struct DirectUse {
  const clang::Expr* object;
  bool reads, writes;
};
llvm::SmallVector<DirectUse, 2> direct_uses_by(const clang::Stmt& statement);

// The statement as a copy or assignment of a struct that only moves its bytes; null if it is none.
const clang::CXXConstructExpr* as_plain_copy(const clang::Stmt* statement);
const clang::CXXOperatorCallExpr* as_plain_assignment(const clang::Stmt* statement);

std::vector<const clang::DeclRefExpr*> mentions_of(const clang::VarDecl& variable, const clang::Stmt* root);
// By name: see `is_private` for any other way.
bool may_change(const clang::Stmt* root, const clang::VarDecl& variable, const clang::ParentMap& parents);
// Whether it is the function's own, and no pointer or reference through which it could change is ever made.
bool is_private(const clang::VarDecl& variable, const clang::FunctionDecl& function,
                const clang::ParentMap& parents);

}  // namespace check
