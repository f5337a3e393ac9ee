#pragma once

#include "check/core/repair.hpp"
#include "check/frontend/program.hpp"

namespace check {

// Each adds what this view knows of a repair to `repairs`, and returns the repair's key.
std::string plan_reference(const Program& program, const clang::FunctionDecl& function, unsigned index,
                           Repairs& repairs);
std::string plan_alignas(const Program& program, const clang::RecordDecl& record, Repairs& repairs);

// Any file may hold a reason not to align a record, whether or not it has a kernel.
void find_alignas_obstacles(const Program& program, Repairs& repairs);

// Why a parameter must stay by value; empty if it need not.
std::string reference_obstacle(const Program& program, const clang::FunctionDecl& function, unsigned index);

inline Edit edit_at(const Program& program, clang::SourceLocation place, std::size_t length,
                    std::string text) {
  return {program.locate(place).file, program.sources.manager().getFileOffset(place), length,
          std::move(text)};
}

}  // namespace check
