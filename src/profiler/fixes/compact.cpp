#include <algorithm>

#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::Compact& /*fix*/) {
  // The idle threads can go only if they make no other access.
  const auto active_threads = [](const ReplayedLaunch& launch) {
    return std::ranges::all_of(launch.groups, &ReplayedGroup::is_changed)
               ? active_share(launch.seen.groups.front())
               : 1;
  };
  const auto replay = [](const Evidence& /*launch*/, const AccessGroup& group) {
    return neighbouring_elements(group, true);
  };
  return {.reach = Reach::lines,
          .replay = replay,
          .change_workload = scale_with_warps,
          .thread_factor = active_threads,
          .is_best_case = true,
          .shrinks_data = true};
}

template <>
FixWords words_of_kind(const common::Compact& fix, const Places& places) {
  return {
      .summary =
          "list the elements that have work, and launch threads for those alone, so that no lane is idle",
      .steps = {fmt::format(
                    "list: before the launch, collect the numbers of the elements that pass the test in "
                    "front of {}, as thrust::copy_if does; if the test follows a rule, compute them instead",
                    lines_text(fix)),
                fmt::format("index: launch a thread for each of them, which takes {} from the list",
                            thread_indices_text(places)),
                "array: the gaps stay in the sectors unless you also store those elements together, as in an "
                "array for each colour of a red-black scheme"},
      .price = {"a pass that builds the list (stream compaction)"}};
}

}  // namespace coalesce
