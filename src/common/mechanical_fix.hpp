#pragma once

#include <optional>

#include "common/fix.hpp"

namespace common {

// Such an edit reaches every file and kernel that uses the struct.
constexpr bool edits_a_type(FixKind kind) {
  return kind == FixKind::align || kind == FixKind::reorder_fields;
}

constexpr bool edits_only_accesses(FixKind kind) {
  return kind == FixKind::move_whole || kind == FixKind::warp_access;
}

// Whether the checker can make the edit, for `coalesce-report fix`.
constexpr bool is_mechanical(FixKind kind) {
  return edits_a_type(kind) || edits_only_accesses(kind) || kind == FixKind::pad_rows ||
         kind == FixKind::grid_constant;
}

// None if the checker cannot make it.
inline std::optional<MechanicalFix> as_mechanical(const Fix& fix) {
  const OnStruct of_struct{{{fix.accesses}, fix.size}, fix.type, fix.definition, fix.alignment};
  const OnVariable of_variable{{fix.accesses}, fix.variable, fix.definition};
  switch (fix.kind) {
    case FixKind::align: return Align{{of_struct, fix.moves_whole}};
    case FixKind::move_whole: return MoveWhole{of_struct};
    case FixKind::warp_access: return WarpAccess{of_struct};
    case FixKind::reorder_fields: return ReorderFields{{of_struct, fix.moves_whole}};
    case FixKind::grid_constant: return GridConstant{of_variable};
    case FixKind::pad_rows: return PadRows{{of_variable, fix.size, fix.count}};
    default: return std::nullopt;
  }
}

}  // namespace common
