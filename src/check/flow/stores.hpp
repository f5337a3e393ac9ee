#pragma once

#include "check/ast/program.hpp"

namespace check {

// A number or a pointer in memory that other code can reach.
struct StoredValue {
  clang::QualType type;
  const clang::ValueDecl* name;  // its field or variable; null for an element of an array
};

// Whether the statement, or anything that it calls, may change such a value. It goes by types and names, and
// leaves out what is done to a function's own variables by name.
bool may_store(const Program& program, const clang::Stmt* statement, const StoredValue& value);

}  // namespace check
