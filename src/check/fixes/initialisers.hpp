#pragma once

#include "check/fixes/plan.hpp"

namespace check {

// Brings lists of initialisers, constructors and structured bindings into the order of the most aligned field
// first. Those that it cannot rewrite remain obstacles.
void reorder_initialisers(const Program& program, const clang::RecordDecl& record, FixPlan& plan);

}  // namespace check
