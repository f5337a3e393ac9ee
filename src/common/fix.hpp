#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/fixes.hpp"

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
  swap_x_and_y,       // of the threads' coordinates
  through_tile,       // in shared memory
  pass_contiguous,    // arrays to a library
  leave_to_library,   // no edit can change these accesses
  more_per_thread,    // `count` elements, in one access
  reorder_fields,     // as in `fields`, which makes the size `count`
  constant_index,     // so that registers can hold an array of `count` elements
  keep_in_registers,  // by not passing a variable's address to a call
  grid_constant,      // in place of a copy of a parameter
  fewer_live_values,  // or more registers than its `count`
  pad_rows,           // of a shared array, by `count` elements
  pad_index,          // likewise, where the code computes the rows itself
  swizzle,            // a shared array, in units of `count` elements
  split_shared,       // an array for each of `fields`
  reduce_in_warp,     // before an atomic
  reduce_in_block,    // with a grid of `count` blocks
  element_loop,       // aligned::elementwise, in place of a small grid's own loop
  smaller_frame,      // where arrays of `size` bytes are indexed at run time
  pad_and_transpose,  // rows of different lengths, one for each thread
  one_access,         // for the `count` elements that a thread owns in a row
};
inline constexpr std::array fix_kind_names{"align",
                                           "move-whole",
                                           "warp-access",
                                           "split-fields",
                                           "widen-block",
                                           "warp-per-row",
                                           "interleave",
                                           "pack",
                                           "follow-contiguous",
                                           "align-rows",
                                           "stage-row",
                                           "compact",
                                           "sort-indices",
                                           "swap-x-and-y",
                                           "through-tile",
                                           "pass-contiguous",
                                           "leave-to-library",
                                           "more-per-thread",
                                           "reorder-fields",
                                           "constant-index",
                                           "keep-in-registers",
                                           "grid-constant",
                                           "fewer-live-values",
                                           "pad-rows",
                                           "pad-index",
                                           "swizzle",
                                           "split-shared",
                                           "reduce-in-warp",
                                           "reduce-in-block",
                                           "element-loop",
                                           "smaller-frame",
                                           "pad-and-transpose",
                                           "one-access"};

// Such a fix changes which thread makes each of the kernel's accesses.
constexpr bool moves_threads(FixKind kind) {
  return kind == FixKind::swap_x_and_y || kind == FixKind::widen_block || kind == FixKind::warp_per_row;
}

// How far such a fix gets depends on the data or the algorithm, so its figures are the most that it can do.
constexpr bool is_best_case(FixKind kind) {
  return kind == FixKind::sort_indices || kind == FixKind::compact || kind == FixKind::pad_and_transpose ||
         kind == FixKind::smaller_frame || kind == FixKind::keep_in_registers ||
         kind == FixKind::fewer_live_values;
}

enum class Language {
  cuda,
  triton,
  numba,
  arrays,  // calls to PyTorch, CuPy or JAX
};

// How the source writes an access. What could not be read is empty.
struct Spelling {
  std::string array, index, member;            // array[index]member
  std::string matrix, row, column;             // where that comes to matrix[row * pitch + column]
  std::string count;                           // that the row, or else the index, is checked against
  std::string loop;                            // the header of the loop over the columns
  std::vector<std::string> thread_statements;  // that bring threadIdx into the index
  bool loops_along_row = false;                // and not just through the parts of one word
  bool is_carried = false;                     // its loop needs what an earlier round did
  bool is_indirect = false;                    // the index is loaded
};

// An array of which each thread takes one element.
struct Operand {
  std::string name, type;  // empty if unknown
  bool is_read = false, is_written = false;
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
  bool wraps_type = false;  // the definition must stay: it is a library's, or a template with other sizes
  std::string declaration;  // the text of the line `definition`
  std::vector<std::string> fields;  // of `type`, inherited ones first; empty if they cannot be listed
  std::vector<std::string> arrays;  // that it serves, as the source names them
  Spelling load, store;
  std::string statement;  // the text of its costliest line
  std::vector<Operand> operands;
  std::vector<std::string> thread_statements;  // of all the accesses, if it moves threads
  std::string row_loop;                        // the header of the loop that a warp is to share
  std::uint32_t block_x = 0, block_y = 0;      // the new shape of a block
  Language language = Language::cuda;
  std::string library;   // whose code makes the accesses; empty if the user's does
  std::string variable;  // in shared or local memory; `type` is then its element's, and `definition` its own
  std::vector<std::string> extents;  // of `variable`, as its declaration spells them
  std::uint64_t count = 0;           // see the kind
  std::uint64_t row_length = 0;      // in elements, before the edit
  bool counts_words = false;         // of `size` bytes, in place of elements, whose size is unknown
};

}  // namespace common
