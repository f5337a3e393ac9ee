// Each function adds what one view knows about one fix.
#pragma once

#include "check/ast/program.hpp"
#include "common/fixes.hpp"

namespace check {

// In the order of common::MechanicalFix.
enum class FixKind { align, move_whole, warp_access, reorder_fields, grid_constant, pad_rows };
static_assert(std::variant_size_v<common::MechanicalFix> == static_cast<std::size_t>(FixKind::pad_rows) + 1);

// What the planners read of a fix. A kind leaves the members that it has no use for empty.
struct Fix {
  FixKind kind = FixKind::align;
  std::string type, variable;
  common::SourceLine definition;
  std::uint64_t size = 0, alignment = 0, count = 0;
  bool moves_whole = false;
  std::vector<common::SourceLine> accesses;
};

struct FixPlan {
  Repair declaration;  // of the struct, the array or the parameter
  Repair accesses;
  Repairs references;               // parameters that an alignment turns into const&
  std::set<std::string> reordered;  // the names of records
  std::set<std::string> units;      // that hold any of it
  bool lacks_headers = false;
};

void plan_alignment(const Program& program, const Fix& fix, FixPlan& plan);
void plan_field_order(const Program& program, const Fix& fix, FixPlan& plan);
void plan_row_padding(const Program& program, const Fix& fix, FixPlan& plan);
void plan_grid_constant(const Program& program, const Fix& fix, FixPlan& plan);
// aligned::load and store, or their forms for a warp.
void plan_accesses(const Program& program, const Fix& fix, FixPlan& plan);

// The user's structs that the fix names. The branches of an #ifdef may each define one.
std::vector<const clang::RecordDecl*> records_named_by(const Program& program, const Fix& fix);
// Adds `alignas`, and the references that it calls for.
void add_alignment(const Program& program, const clang::RecordDecl& record, unsigned alignment,
                   FixPlan& plan);
// What depends on the order of the fields; empty if nothing does.
std::string order_obstacle(const Program& program, const clang::RecordDecl& record);
// Rewrites statements that take a struct field by field, so that they work on a copy that moves whole.
void plan_field_runs(const Program& program, const Fix& fix, const clang::FunctionDecl& function,
                     Repair& repair);

}  // namespace check
