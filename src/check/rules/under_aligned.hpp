#pragma once

#include "check/ast/program.hpp"

namespace check {

// The alignment that would move a record in the fewest accesses at its present size; 0 if it has it already.
unsigned better_alignment(const Program& program, const clang::RecordDecl& record);

// Adds what this view knows of the repair to `repairs`, and returns its key.
std::string plan_alignas(const Program& program, const clang::RecordDecl& record, unsigned alignment,
                         Repairs& repairs);
// Why this view rules the alignment out, whatever the compiler; empty if it does not.
std::string alignment_obstacle(const Program& program, const clang::RecordDecl& record, unsigned alignment);
// Any file may hold a reason against an alignment that is proposed, whether or not it has a kernel.
void find_alignas_obstacles(const Program& program, Repairs& repairs);

}  // namespace check
