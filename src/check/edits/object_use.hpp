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

// Whether it is a struct of this size that may be moved as bytes.
bool is_movable_struct(clang::QualType type, std::uint64_t size, const clang::ASTContext& context);

}  // namespace check
