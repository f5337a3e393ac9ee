#pragma once

#include "check/ast/program.hpp"

namespace check {

// Which conditionals can reach something, so that other views are parsed only when they can differ. Both
// follow names in the source text, and so err towards parsing more.
Questions asked_of_record(const Program& program, const clang::RecordDecl& record);
// Those that could add or align a by-value parameter.
Questions asked_of_parameters(const Program& program);

}  // namespace check
