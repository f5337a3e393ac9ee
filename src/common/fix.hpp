#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace common {

enum class FixKind {
  align,              // alignas on a struct
  move_whole,         // aligned::load and store
  warp_access,        // aligned::warp_load and warp_store
  split_fields,       // an array for each field
  widen_block,        // so that a warp stays in one row
  warp_per_row,       // in place of a thread for each row
  interleave,         // the elements that a thread owns in a row
  pack,               // the elements that are used
  follow_contiguous,  // threadIdx.x along the contiguous index
  align_rows,         // to a sector
  stage_row,          // in shared memory
  compact,            // the work of the active lanes
  sort_indices,
};
inline constexpr std::array fix_kind_names{
    "align", "move-whole",        "warp-access", "split-fields", "widen-block", "warp-per-row", "interleave",
    "pack",  "follow-contiguous", "align-rows",  "stage-row",    "compact",     "sort-indices"};

struct SourceLine {
  std::string file;  // empty if unknown
  std::uint32_t line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

// One edit to a program, as data: the report words it, the analysis replays addresses under it, and a
// rewriter applies it. A kind leaves the members that it has no use for empty.
struct Fix {
  FixKind kind = FixKind::align;
  std::string type;                  // the struct, with its scope and template arguments; empty if unknown
  SourceLine definition;             // of `type`
  std::uint64_t size = 0;            // of `type`, before the edit
  std::uint64_t alignment = 0;       // that `type` gets, or has
  bool moves_whole = false;          // the accesses must become aligned::load and store too
  bool loads = false;                // are among the accesses that it serves
  bool stores = false;               // likewise
  std::vector<SourceLine> accesses;  // the lines that it serves
};

}  // namespace common
