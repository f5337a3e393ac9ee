#pragma once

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

}  // namespace common
