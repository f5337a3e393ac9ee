#pragma once

#include <set>

#include "analysis/access/behaviour.hpp"
#include "analysis/access/other_demand.hpp"

namespace coalesce {

// These costs are scaled from the sample requests to the warps that were counted.
struct ReplayedGroup {
  const AccessGroup* group = nullptr;
  Cost before;
  Cost after;
  bool is_changed = false;
};

std::vector<ReplayedGroup> unchanged_groups_of(const Evidence& launch);

// Every access of one launch, as it is and under one fix. At first the fix has changed nothing.
struct ReplayedLaunch {
  const Evidence& seen;
  Behaviour fix{Reach::lines, nullptr, nullptr};
  std::vector<ReplayedGroup> groups = unchanged_groups_of(seen);
  OtherDemand other_before = other_demand_of(seen.profile);
  OtherDemand other_after = other_before;
  double added_instructions = 0;  // by the fix, in the counted warps
  Gain gain;

  void apply_fix_to(const std::set<const AccessGroup*>& reached);
  double thread_factor() const { return fix.thread_factor ? fix.thread_factor(*this) : 1; }
  Cost total(AccessKind kind, Cost ReplayedGroup::* side) const;
};

}  // namespace coalesce
