#pragma once

#include "check/fixes/plan.hpp"

namespace check {

// Rewrites statements that take a struct field by field, so that they work on a copy that moves whole.
common::TextEdits rewrite_field_runs(const Program& program, const common::OnElements& fix,
                                     const clang::FunctionDecl& function);

}  // namespace check
