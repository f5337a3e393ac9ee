#pragma once

#include "check/ast/program.hpp"

namespace check {

// "Add", "Min" or "Max", if `function(address, value)` does just that with a loop around atomicCAS. Otherwise
// it is empty.
llvm::StringRef own_atomic_operation(const Program& program, const clang::FunctionDecl& function);

}  // namespace check
