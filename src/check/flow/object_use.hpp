#pragma once

#include <clang/AST/ParentMap.h>

#include "check/ast/clang_ast.hpp"

namespace check {

// What an expression does to an object that it names, or to a member or element of it.
enum class ObjectUse {
  read,
  written,
  updated,     // read, and then written
  lent_const,  // through a pointer or reference to const
  lent,
};

ObjectUse use_of(const clang::Expr& object, const clang::ParentMap& parents);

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
