#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SmallerChunks& /*fix*/) {
  return {.reach = Reach::threads, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::SmallerChunks& fix, const Places& places) {
  const std::string length = places.loop ? as_code(places.loop->name) : "the number of items a thread";
  const std::uint64_t blocks = places.launch.value_or(OldLaunch{}).grid.volume();
  return {
      .summary = "launch more threads, and give each fewer items",
      .steps =
          {fmt::format("launch: use up to {} blocks in place of {}, but no more threads than there are items",
                       fix.factor * blocks, blocks),
           fmt::format(
               "host: divide {}, which bounds the loop{}, by as much, so that the items stay the same",
               length, places.loop ? " at " + location_text(places.loop->source) : ""),
           "arrays: enlarge any that has an entry for each block or thread, and the code that adds those up"},
      .needs = "a thread's items do not depend on each other",
      .price = {
          "any floating-point sums round differently, and a generator for each thread gives other numbers"}};
}

}  // namespace coalesce
