#pragma once

#include "check/ast/program.hpp"

namespace check {

// Such as sqrtf: a function of the C library or the toolkit that only turns numbers into a number.
bool is_arithmetic_call(const Program& program, const clang::CallExpr& call);

// Whether the text may hold more than its syntax tree shows: under an #if, or around a parse error.
bool may_hide_code(const Program& program, clang::SourceRange range);

// Whether the statement, with all that it calls, is shown to change nothing but its function's own variables,
// and to keep no pointer or reference to anything. With `owns_this`, it may change the members of `this`.
bool is_quiet(const Program& program, const clang::Stmt* statement, bool owns_this);
bool is_quiet(const Program& program, const clang::FunctionDecl& function, bool owns_this);

}  // namespace check
