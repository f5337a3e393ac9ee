#include <fmt/ranges.h>

#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SmallerChunks& /*fix*/) {
  return {.reach = Reach::threads, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::SmallerChunks& fix, const Places& places) {
  std::vector<std::string> lengths;
  lengths.reserve(places.loops.size());
  for (const NamedLine& each : places.loops)
    lengths.push_back(
        fmt::format("{}, which bounds the loop at {},", as_code(each.name), location_text(each.source)));
  const std::uint64_t blocks = places.launch.value_or(OldLaunch{}).grid.volume();
  return {
      .summary = "launch more threads, and give each fewer items",
      .steps =
          {fmt::format("launch: use up to {} blocks in place of {}, but no more threads than there are items",
                       fix.factor * blocks, blocks),
           fmt::format("host: divide {} by as much{}, so that the items stay the same",
                       fmt::join(lengths, " and "), lengths.size() > 1 ? " in all" : ""),
           "arrays: enlarge any that has an entry for each block or thread, and the code that adds those up"},
      .needs = "a thread's items do not depend on each other",
      .price = {
          "any floating-point sums round differently, and a generator for each thread gives other numbers"}};
}

}  // namespace coalesce
