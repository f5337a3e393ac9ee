#include "analysis/access/thread_plans.hpp"
#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SwapXAndY& fix) {
  const auto replay = [](const Evidence& launch, const AccessGroup& group) {
    return with_warps_along(true, launch.profile.launch, group);
  };
  return {.reach = Reach::threads,
          .replay = replay,
          .change_workload = scale_with_warps,
          .block_threads = fix.block_x * fix.block_y};
}

template <>
FixWords words_of_kind(const common::SwapXAndY& fix, const Places& places) {
  if (places.language == Language::numba)
    return {
        "let the first coordinate of cuda.grid index the last axis, with 32 threads along it; or create the "
        "array with order=\"F\""};
  FixWords words{
      .summary = "swap x and y throughout the kernel, so that threadIdx.x picks the column and not the row",
      .steps = {fmt::format("index: swap .x and .y of threadIdx, blockIdx, blockDim and gridDim in all of "
                            "the kernel, as in {}, and check both indices against their bounds",
                            thread_indices_text(places)),
                fmt::format("launch: use blocks of {} x {} threads, and a grid whose x covers the columns "
                            "and whose y covers the rows, at every launch of the kernel",
                            fix.block_x, fix.block_y)},
      .needs =
          "no shared array, barrier or warp operation relies on the block's shape, and the grid's y stays "
          "within 65535",
      .name = "x and y swapped"};
  add_block_sketch(words);
  return words;
}

}  // namespace coalesce
