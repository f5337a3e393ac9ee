#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SeveralItems& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .joins_threads = true};
}

template <>
FixWords words_of_kind(const common::SeveralItems& fix, const Places& places) {
  const OldLaunch old = places.launch.value_or(OldLaunch{});
  const bool is_flat = old.block.y == 1;
  return {.summary = fmt::format("let each thread take {} items through the loop together, so that each such "
                                 "load and its index serve them all",
                                 fix.count),
          .steps = {fmt::format(
                        "index: in place of its one item ({}), a thread takes those at {}, for r from 0 to "
                        "{}, each checked against the bounds",
                        thread_indices_text(places),
                        is_flat ? fmt::format("(blockIdx.x * {} + r) * blockDim.x + threadIdx.x", fix.count)
                                : fmt::format("x in the row {} * y + r", fix.count),
                        fix.count - 1),
                    fmt::format("variables: turn whatever belongs to one item, such as its inputs and sums, "
                                "into a local array of {}",
                                fix.count),
                    fmt::format("loop: inside {}, load the common values once, and do the rest in a loop "
                                "over r under #pragma unroll; likewise set up and store each item",
                                loop_text(places)),
                    fmt::format("launch: divide the number of blocks in {} by {}, rounding up",
                                is_flat ? 'x' : 'y', fix.count)},
          .needs = "no thread needs what another writes in the same launch",
          .price = {"more registers for each thread"}};
}

}  // namespace coalesce
