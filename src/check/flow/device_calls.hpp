// Which kernels run which functions, as far as one view of the device pass shows.
#pragma once

#include "check/ast/program.hpp"

namespace check {

using Functions = llvm::SetVector<const clang::FunctionDecl*>;

// The definitions, the kernel's first. The kernels that it launches are not among them.
Functions functions_run_by(const Program& program, const clang::FunctionDecl& kernel);

// For a kernel, that is itself.
Functions kernels_running(const Program& program, const clang::FunctionDecl& function);

}  // namespace check
