#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SumFirst& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .joins_threads = true};
}

template <>
FixWords words_of_kind(const common::SumFirst& fix, const Places& places) {
  return {
      .summary = fmt::format(
          "let each thread combine {} elements in a register, before the block reduces them", fix.count),
      .steps = {fmt::format("loop: put the loads at {} in a loop that starts at {} and steps by gridDim.x * "
                            "blockDim.x, and combine their values as the reduction does",
                            lines_text(fix), thread_indices_text(places)),
                "reduction: store that one result in shared memory, and leave the rest as it is",
                fmt::format(
                    "launch: divide the number of blocks by {}, rounding up; the code that combines the "
                    "blocks' results then has that many times fewer",
                    fix.count)},
      .needs = "only the total of the blocks' results is used",
      .price = {"any floating-point sums round differently"}};
}

}  // namespace coalesce
