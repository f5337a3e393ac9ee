#include "analysis/access/thread_plans.hpp"
#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::WidenBlock& fix) {
  const auto replay = [](const Evidence& launch, const AccessGroup& group) {
    return with_warps_along(false, launch.profile.launch, group);
  };
  return {.reach = Reach::threads,
          .replay = replay,
          .change_workload = scale_with_warps,
          .block_threads = fix.block_x * fix.block_y};
}

template <>
FixWords words_of_kind(const common::WidenBlock& fix, const Places& places) {
  FixWords words{.summary = "make the block wider in x, so that a warp stays in one row",
                 .steps = {fmt::format("launch: use blocks of {} x {} threads, and a grid that covers the "
                                       "same elements, at every launch of the kernel",
                                       fix.block_x, fix.block_y),
                           fmt::format("index: {} must use blockDim, and be checked against the bounds",
                                       thread_indices_text(places))},
                 .needs = "no shared array, barrier or warp operation relies on the block's shape",
                 .name = fmt::format("blocks of {} x {}", fix.block_x, fix.block_y)};
  add_block_sketch(words);
  return words;
}

}  // namespace coalesce
