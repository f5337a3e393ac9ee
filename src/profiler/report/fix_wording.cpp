#include <fmt/format.h>

#include "analysis/source/words.hpp"
#include "report/fix_code.hpp"
#include "report/phrases.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

using common::Language;

constexpr const char* indexing_changes = "all code that indexes this data changes, on the host too";

FixWords costing(std::string summary, std::string price) {
  return {std::move(summary), {}, {std::move(price)}};
}

FixWords alignment_words(const Fix& fix) {
  const std::string place = fix.wraps_type || fix.definition.file.empty()
                                ? ""
                                : " at " + location_text({fix.definition.file, fix.definition.line});
  return {fmt::format("{} to {}{}, at the same size{}",
                      fix.wraps_type ? "leave its definition, and use a type that aligns it" : "align it",
                      fix.alignment, place, fix.moves_whole ? ", and move it whole" : "")};
}

FixWords arrays_words(const Fix& fix) {
  FixWords text = costing("keep each field in an array of its own", indexing_changes);
  if (fix.fields.empty())
    text.price.emplace_back("most structs need ALIGNED_FIELDS too; with -g, the line is given");
  if (has_word(words_in(fix.declaration), "class"))
    text.price.emplace_back("its fields must be public, and view[i] has no member functions");
  return text;
}

// Where the language differs, so does what its programmer can change. Empty if the usual words hold.
const char* python_summary(const Fix& fix) {
  if (fix.kind == FixKind::align_rows && fix.language == Language::arrays)
    return "make the last dimension a multiple of 32 bytes, and start slices on one";
  if (fix.kind == FixKind::follow_contiguous && fix.language == Language::triton)
    return "give the block of pointers an axis of stride 1: load a 2-D tile, with a tl.arange along the "
           "contiguous dimension";
  if (fix.kind == FixKind::more_per_thread && fix.language == Language::triton)
    return "raise the block size, or lower num_warps, until each thread has 16 bytes";
  if (fix.kind == FixKind::fewer_live_values && fix.language == Language::triton)
    return "lower the block size, or raise num_warps, so that each thread holds fewer values";
  if (fix.language != Language::numba) return "";
  if (fix.kind == FixKind::keep_in_registers)
    return "use scalars or a tuple in place of the cuda.local.array";
  if (fix.kind == FixKind::fewer_live_values)
    return "keep fewer values alive at once, or raise max_registers";
  if (fix.kind == FixKind::swap_x_and_y)
    return "let the first coordinate of cuda.grid index the last axis, with 32 threads along it";
  if (fix.kind == FixKind::interleave)
    return "store the array transposed, so that each thread's index is the last";
  return fix.kind == FixKind::through_tile ? "go through a tile in a cuda.shared.array" : "";
}

FixWords fix_words(const Fix& fix) {
  switch (fix.kind) {
    case FixKind::align: return alignment_words(fix);
    case FixKind::move_whole: return {"move it whole"};
    case FixKind::warp_access:
      return costing("let each warp move its 32 elements together",
                     "lanes must call it together; the layout stays");
    case FixKind::split_fields: return arrays_words(fix);
    case FixKind::widen_block:
      return costing("make the block wider in x, so that a warp stays in one row",
                     "the grid must follow, and so must code that relies on the block's shape");
    case FixKind::swap_x_and_y:
      return costing("threadIdx.x picks the row: swap x and y throughout, so that it runs along the row",
                     "the grid's x and y swap too, and its y is at most 65535");
    case FixKind::warp_per_row:
      return costing(
          "give each row a warp, whose lanes take neighbouring elements",
          "32 times the threads; rounds of the loop may share nothing but sums, which need a warp reduction");
    case FixKind::pad_and_transpose:
      return costing("pad the threads' rows to one length, and store them transposed", indexing_changes);
    case FixKind::interleave:
      return costing("store it transposed, so that neighbouring threads own neighbouring elements",
                     std::string(indexing_changes) + ", unless any thread may take any element");
    case FixKind::one_access:
      return costing(
          fmt::format("move each thread's {} elements in one access of {} bytes", fix.count, fix.size),
          fmt::format("the first must lie at a multiple of {} bytes, as in this launch; the layout stays",
                      fix.size));
    case FixKind::pack:
      return costing("pack the elements that are used into an array of their own",
                     "code that uses the whole array keeps it, and the packed copy must be kept up to date");
    case FixKind::follow_contiguous:
      return costing(
          "let neighbouring threads take neighbouring elements, and the blocks or a loop take the long step",
          "the gain needs as many threads as now, so a sum over the long step may have to be added up across "
          "blocks");
    case FixKind::through_tile:
      return costing("go through a tile in shared memory, which the block fills and empties along the rows",
                     "a barrier, and the tile's memory");
    case FixKind::align_rows:
      return costing("start each warp's data on a multiple of 32 bytes: shift the index, or pad the rows",
                     "up to 31 bytes more per row");
    case FixKind::stage_row:
      return costing("stage the row in shared memory: neighbouring offsets cannot all be aligned",
                     "a barrier, and L1 already serves most of the overlap");
    case FixKind::compact:
      return costing("compact the work, so that active lanes and their data are neighbours",
                     "a pass that builds the compact list");
    case FixKind::sort_indices:
      return costing("sort or bin the indices, or the keys that lead to them",
                     "the sort, which pays only if the order is reused");
    case FixKind::pass_contiguous:
      return costing(
          "keep the input in the layout that this call reads, instead of passing a transposed, permuted or "
          "stepped view",
          "a copy to that layout has the same stride, so it pays only if it is reused");
    case FixKind::leave_to_library: return {"none: the pattern is part of the algorithm"};
    default: return space_fix_words(fix);
  }
}

}  // namespace

FixWords words(const Advice& advice) {
  const Fix& fix = advice.fix;
  FixWords text = fix_words(fix);
  if (const std::string summary = python_summary(fix); !summary.empty()) text.summary = summary;
  if (!fix.library.empty()) text.summary = fmt::format("{} (the kernel is {}'s)", text.summary, fix.library);
  if (text.code.empty()) text.code = code_of(fix);
  if (fix.language != Language::cuda) text.code.clear();
  for (const Remark& price : advice.price) text.price.push_back(words(price));
  return text;
}

}  // namespace coalesce
