#pragma once

#include "check/flow/object_use.hpp"

namespace check {

// One thing that is known to have happened whenever a statement runs.
struct Earlier {
  enum class Kind {
    ran,   // or may have
    held,  // a condition
    failed,
    loops,  // any part of this loop may have run, any number of times
  };
  Kind kind;
  const clang::Stmt* statement;
};

// The latest first, back to the start of the function or to a label that `goto` can reach.
std::vector<Earlier> history_of(const clang::Stmt& statement, const clang::ParentMap& parents);

// A variable's step in each iteration of a `for` loop, in which nothing else changes it.
struct Stride {
  const clang::Expr* amount;  // null for one
  bool is_downward;
};
std::optional<Stride> stride_of(const clang::VarDecl& variable, const clang::Stmt& loop,
                                const clang::ParentMap& parents);

// Null unless it is a plain `=` of numbers or pointers.
const clang::BinaryOperator* as_assignment(const clang::Stmt* statement);
// What the statement sets the variable to, if that is all that it does to it.
const clang::Expr* value_given_to(const clang::VarDecl& variable, const clang::Stmt& statement);

}  // namespace check
