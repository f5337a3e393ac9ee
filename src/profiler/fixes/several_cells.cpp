#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SeveralCells& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .joins_threads = true};
}

template <>
FixWords words_of_kind(const common::SeveralCells& fix, const Places& places) {
  const OldLaunch old = places.launch.value_or(OldLaunch{});
  const bool is_flat = old.grid.y * old.block.y == 1;
  return {
      .summary =
          fmt::format("let each thread work on {} elements{}, in a grid with that many times fewer threads",
                      fix.count, is_flat ? "" : ", one below the other"),
      .steps =
          {fmt::format("body: move all that follows {} into a __device__ function that takes the element's "
                       "index, with its checks of the bounds",
                       thread_indices_text(places)),
           is_flat
               ? fmt::format("loop: call it {0} times under #pragma unroll, for the index (blockIdx.x * {0} "
                             "+ k) * blockDim.x + threadIdx.x",
                             fix.count)
               : fmt::format("loop: call it {0} times under #pragma unroll, for the same x and the rows {0} "
                             "* y + k",
                             fix.count),
           "pointers: mark those that overlap no other as __restrict__, and the inputs as const, so that the "
           "loads can go ahead of the stores",
           is_flat
               ? fmt::format("launch: divide the number of blocks by {}, rounding up", fix.count)
               : fmt::format("launch: use blocks of 32 x 8 threads, each of which covers 32 columns and {} "
                             "rows",
                             8 * fix.count)},
      .needs = "no thread needs what another writes in the same launch"};
}

}  // namespace coalesce
