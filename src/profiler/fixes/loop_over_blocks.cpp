#include <algorithm>

#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::LoopOverBlocks& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .joins_threads = true};
}

template <>
FixWords words_of_kind(const common::LoopOverBlocks& fix, const Places& places) {
  const std::uint32_t blocks = places.launch.value_or(OldLaunch{}).grid.x;
  return {
      .summary = fmt::format("let each block do the work of {}, one after the other", fix.count),
      .steps =
          {"body: move the kernel's code into a __device__ function that takes the block's number and the "
           "old gridDim.x as arguments, in place of blockIdx.x and gridDim.x",
           "loop: call it for the numbers from blockIdx.x to the old gridDim.x, in steps of the new one, "
           "with a barrier after each call; what does not depend on the number can go before the loop",
           fmt::format("launch: divide the number of blocks in x by {}, rounding up: here {} in place of {}",
                       fix.count, (blocks + fix.count - 1) / std::max(fix.count, 1U), blocks)},
      .needs = "no thread returns before a barrier that others reach"};
}

}  // namespace coalesce
