#pragma once

#include "check/ast/sources.hpp"
#include "check/input/view.hpp"

namespace check {

// Shows each file the compiler that it should see. In a Windows view the user's files see MSVC alone, so that
// their #ifdefs take MSVC's branch, while the borrowed standard library still sees GCC.
void install_personas(clang::Preprocessor& preprocessor, const Sources& sources, const ViewRequest& request);

}  // namespace check
