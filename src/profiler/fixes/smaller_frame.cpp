#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SmallerFrame& /*fix*/) {
  return {.reach = Reach::lines,
          .replay = nullptr,
          .change_workload = nullptr,
          .space = MemorySpace::local,
          .is_best_case = true};
}

template <>
FixWords words_of_kind(const common::SmallerFrame& fix, const Places& places) {
  FixWords words{.summary = fmt::format("each thread indexes {} bytes at run time, as in {}: give them "
                                        "constant indices, or move them out of the thread",
                                        fix.bytes, variable_text(fix)),
                 .price = {"a register for each element that stays"}};
  if (!places.loops.empty())
    words.steps.push_back(
        fmt::format("loop: give {} a constant length, and #pragma unroll; an array moves to registers once "
                    "all of its indices are constants",
                    loops_text(places)));
  words.steps.emplace_back(
      "tables: move an array that is the same in every thread to __constant__ or __shared__ memory");
  return words;
}

}  // namespace coalesce
