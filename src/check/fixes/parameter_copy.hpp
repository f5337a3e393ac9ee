#pragma once

#include "check/fixes/plan.hpp"

namespace check {

// A parameter that becomes a reference no longer hides its argument's changes from the function, nor the
// function's from its caller. This adds copies, in the function and at its calls, wherever that could show.
void keep_copy_where_needed(const Program& program, const clang::FunctionDecl& instance, unsigned index,
                            Plan& plan);

}  // namespace check
