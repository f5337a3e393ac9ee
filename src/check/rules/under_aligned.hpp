#pragma once

#include "check/ast/program.hpp"

namespace check {

// What this view knows of the repair, and its key among the others.
Repair plan_alignas(const Program& program, const clang::RecordDecl& record, unsigned alignment);
std::string alignas_key(const Program& program, const clang::RecordDecl& record, unsigned alignment);
// Why this view rules the alignment out, whatever the compiler; empty if it does not.
std::string alignment_obstacle(const Program& program, const clang::RecordDecl& record, unsigned alignment);
// Any file may hold a reason against an alignment that is proposed, whether or not it has a kernel.
void find_alignas_obstacles(const Program& program, Repairs& repairs);

}  // namespace check
