// The text that asks for an alignment, in a spelling that every compiler of the struct takes.
#pragma once

#include "check/fixes/plan.hpp"

namespace check {

// Holds for this instantiation, and for others only if they are laid out like it. Empty if there is no such
// test.
std::string instance_condition(const clang::RecordDecl& record);

void request_alignment(const Program& program, const clang::RecordDecl& record, unsigned alignment,
                       FixPlan& plan);

}  // namespace check
