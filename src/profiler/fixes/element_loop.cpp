#include <algorithm>

#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ElementLoop& /*fix*/) {
  const auto one_round_each = [](const ReplayedLaunch& launch) {
    return std::ranges::max(launch.seen.groups, {}, &AccessGroup::rounds).rounds;
  };
  const auto replay = [](const Evidence& /*launch*/, const AccessGroup& group) {
    return lanes_are_consecutive(group) ? by_whole_warp(group) : PlanAfter{};
  };
  return {.reach = Reach::lines,
          .replay = replay,
          .change_workload = go_through_shared_memory,
          .thread_factor = one_round_each};
}

template <>
FixWords words_of_kind(const common::ElementLoop& fix, const Places& places) {
  FixWords words{.summary =
                     "use aligned::elementwise, with which each block loads and stores its elements together "
                     "in wide accesses",
                 .price = {"some shared memory; the data's layout does not change"}};
  add_elementwise(words, fix, places);
  return words;
}

}  // namespace coalesce
