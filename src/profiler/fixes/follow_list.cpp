#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::FollowList& /*fix*/) {
  return {.reach = Reach::lines, .replay = elements_side_by_side, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::FollowList& fix, const Places& places) {
  return {.summary = fmt::format("let the threads take their items in the order of {}, so that a warp's "
                                 "lanes visit the same neighbours",
                                 as_code(fix.list)),
          .steps = {fmt::format("index: after the check of the bounds, replace the thread's index ({}) by "
                                "the entry of {} at that index, and leave the rest as it is",
                                thread_indices_text(places), as_code(fix.list))},
          .needs = "the list holds every item exactly once"};
}

}  // namespace coalesce
