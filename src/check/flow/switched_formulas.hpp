// Functions with an #if, which compute a number from their arguments whichever branch a build takes.
#pragma once

#include "check/ast/program.hpp"

namespace check {

// Such a function writes to no memory and knows nothing of its thread, so it can be treated as sqrtf is.
bool is_switched_formula(const Program& program, const clang::FunctionDecl& function);
// Whether it is one that prints in some branch.
bool may_print_in_some_build(const Program& program, const clang::FunctionDecl& function);

}  // namespace check
