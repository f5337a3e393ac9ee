#include "analysis/access/replayed_launch.hpp"

#include <algorithm>

namespace coalesce {

std::vector<ReplayedGroup> replay_groups(const std::vector<AccessGroup>& groups) {
  std::vector<ReplayedGroup> replayed;
  for (const AccessGroup& group : groups) {
    const Cost sample = replay({group.elements, group.spans}, group.kind);
    Cost cost = sample * (static_cast<double>(group.traffic.sectors) / std::max(sample.sectors, 1.0));
    cost.bytes = static_cast<double>(group.traffic.bytes);
    replayed.push_back({&group, cost, cost});
  }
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
