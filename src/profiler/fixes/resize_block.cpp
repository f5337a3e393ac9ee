#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ResizeBlock& fix) {
  return {
      .reach = Reach::threads, .replay = nullptr, .change_workload = nullptr, .block_threads = fix.threads};
}

template <>
FixWords words_of_kind(const common::ResizeBlock& fix, const Places& places) {
  return {.summary = fmt::format("launch the same blocks with {} threads each", fix.threads),
          .steps = {fmt::format(
              "launch: use {} threads in place of {}, and keep the grid; {} already steps by the "
              "block's size",
              fix.threads, places.launch.value_or(OldLaunch{}).block.volume(), loop_text(places))},
          .needs =
              "all of the block's work is in such loops, and any constant that stands for the block's size, "
              "and any array or reduction with an entry for each thread, follows the new size"};
}

}  // namespace coalesce
