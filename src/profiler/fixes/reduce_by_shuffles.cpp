#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ReduceByShuffles& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::ReduceByShuffles& fix, const Places& /*places*/) {
  if (fix.is_scan)
    return {
        .summary = "scan within each warp by shuffles, and pass only the warps' totals through shared memory",
        .steps = {fmt::format("warp: in place of the loop around {}, keep each thread's value in a register, "
                              "and for the steps 1, 2, 4, 8 and 16 combine it as before with that of "
                              "__shfl_up_sync(~0U, value, step), in the lanes from that step on",
                              lines_text(fix)),
                  "block: let lane 31 store its warp's total in shared memory, wait at a barrier, let the "
                  "first warp scan those in the same way, and wait again",
                  "uses: each thread adds the entry of the warp before its own, and has its result"},
        .needs = "the loop is a prefix sum, and every thread of a block of whole warps gets there",
        .price = {"any floating-point sums round differently"}};
  return {.summary =
              "reduce within each warp by shuffles, and pass only the warps' results through shared memory",
          .steps = {fmt::format(
                        "warp: in place of the loop around {}, keep each thread's value in a register, and "
                        "combine it as before with that of __shfl_down_sync(~0U, value, step), for the steps "
                        "16, 8, 4, 2 and 1; shuffle whatever goes with it too, such as an index",
                        lines_text(fix)),
                    "block: let lane 0 store its warp's result in shared memory, wait at a barrier, and let "
                    "the first warp reduce those in the same way, with a neutral value in its spare lanes",
                    "uses: thread 0 now has the result; where others need it, store it as before and wait at "
                    "a barrier"},
          .needs = "only the block's result is used, and every thread of a block of whole warps gets there",
          .price = {"any floating-point sums round differently"}};
}

}  // namespace coalesce
