#include "analysis/access/replayed_launch.hpp"

#include <algorithm>

namespace coalesce {

std::vector<ReplayedGroup> unchanged_groups_of(const Evidence& launch) {
  std::vector<ReplayedGroup> replayed(launch.groups.size());
  for (std::size_t i = 0; i < replayed.size(); ++i)
    replayed[i] = {&launch.groups[i], launch.costs[i], launch.costs[i]};
  return replayed;
}

void ReplayedLaunch::apply_fix_to(const std::set<const AccessGroup*>& reached) {
  for (ReplayedGroup& each : groups) {
    if (!fix.replay || !reached.contains(each.group)) continue;
    const PlanAfter plan = fix.replay(seen, *each.group);
    if (plan.parts.empty()) continue;
    each.after = cost_of(plan, *each.group);
    each.is_changed = true;
  }
}

Cost ReplayedLaunch::total(AccessKind kind, Cost ReplayedGroup::* side) const {
  Cost sum;
  for (const ReplayedGroup& each : groups) {
    if (each.group->kind == kind) sum += each.*side;
  }
  return sum;
}

}  // namespace coalesce
