#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::FollowContiguous& /*fix*/) {
  return {.reach = Reach::lines, .replay = lanes_side_by_side, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::FollowContiguous& fix, const Places& places) {
  const char* price =
      "the speed-up needs as many threads as now, so a sum along the strided dimension may have to be "
      "combined across blocks";
  if (places.language == Language::triton)
    return {.summary =
                "give the block of pointers an axis of stride 1: load a 2-D tile, with a tl.arange along the "
                "contiguous dimension",
            .price = {price}};
  if (places.walks_diagonals)
    return {
        .summary =
            "store the table by diagonals, so that the cells which a warp computes together lie side by side",
        .steps = {fmt::format("index: the cell in row i and column j of {} moves to [(i + j) * columns + j], "
                              "or to [(j - i + rows) * columns + j] if i and j both rise from thread to "
                              "thread: at {}, and wherever else the table is used, on the host too",
                              arrays_text(places), lines_text(fix)),
                  "host: allocate (rows + columns) * columns cells for each table"},
        .price = {"about twice the memory"}};
  if (places.splits_flat_index)
    return {
        .summary =
            "swap the / and the % that split the thread's index, so that the remainder runs along the row",
        .steps = {fmt::format(
            "index: for {}, take the column from `index % columns` and the row from `index / columns`",
            lines_text(fix))},
        .needs =
            "the index is used only through its two parts, and no thread relies on which elements its "
            "neighbours take",
        .name = "/ and % swapped in the index"};
  if (places.launch && places.thread_indices.size() == 3)
    return {.summary = "take the volume's contiguous index from threadIdx.x",
            .steps = {fmt::format("index: of {}, one moves {} by a single element; let it and the one that "
                                  "now comes from x exchange their axes of threadIdx, blockIdx and blockDim",
                                  thread_indices_text(places), arrays_text(places)),
                      "launch: keep the block, and size the grid for the extents that its axes now cover, at "
                      "every launch of the kernel"},
            .needs = "no shared array, barrier or warp operation relies on the block's shape"};
  return {.summary =
              "let neighbouring threads take neighbouring elements, and the blocks or a loop cover the "
              "strided dimension",
          .steps = {fmt::format("index: at {}, let the part of the index of {} that steps by one element "
                                "come from the thread's number ({})",
                                lines_text(fix), arrays_text(places), thread_indices_text(places)),
                    "launch: let the grid's x cover that dimension, and take the other from blockIdx.y or a "
                    "loop; if the other is summed over, combine the parts with atomicAdd"},
          .price = {price},
          .name = "/ and % swapped in the index"};
}

}  // namespace coalesce
