// The ways other than pointers in which code depends on a struct's layout, or shares it with unread code.
#pragma once

#include "check/flow/symbols.hpp"

namespace check {

void expose(const Program& program, const clang::Stmt& statement, PointerGraph& graph);
void expose(const Program& program, const clang::FunctionDecl& function, PointerGraph& graph);
void expose(const Program& program, const clang::VarDecl& variable, PointerGraph& graph);
// For a call of the standard library or the toolkit, whose code is not followed.
void expose(const Program& program, const clang::Expr& call, const clang::FunctionDecl& callee,
            PointerGraph& graph);

}  // namespace check
