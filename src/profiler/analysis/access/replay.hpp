#pragma once

#include "analysis/access/access_group.hpp"
#include "analysis/access/other_demand.hpp"
#include "analysis/results/results.hpp"

namespace coalesce {

// Accesses to play against sample addresses: each lane moves each span of its element.
struct AccessPlan {
  std::vector<WarpRequest> elements;
  std::vector<Span> spans;
};

// What accesses ask of the memory system.
struct Cost {
  double sectors = 0;
  double bytes = 0;
  double lines = 0;           // 128-byte lines, per request
  double distinct_lines = 0;  // the rest count once what a warp's requests share
  double distinct_sectors = 0;
  double write_packets = 0;  // sectors and requests that stores send to L2
  double dram_bytes = 0;     // if no other warp shares them
  double requests = 0;
  double bank_turns = 0;  // of L1, whose words lie in banks as shared memory's do

  Cost& operator+=(const Cost& other);
  Cost operator*(double factor) const;
};

Cost replay(const AccessPlan& plan, AccessKind kind);

// The first request of the plan's fullest warp.
LanePicture picture_of(const AccessPlan& plan);

// These costs are scaled from the sample requests to the warps that were counted.
struct ReplayedGroup {
  const AccessGroup* group = nullptr;
  Cost before;
  Cost after;
  bool is_changed = false;
};

std::vector<ReplayedGroup> replay_groups(const std::vector<AccessGroup>& groups);

// Every global access of one launch, as it is and under one fix.
struct ReplayedLaunch {
  const Recording& recording;
  const Kernel& kernel;
  const AccessProfile& profile;
  Fix fix;
  std::vector<ReplayedGroup> groups;
  double thread_factor = 1;  // the threads that it needs after the fix, over those before
  OtherDemand other_before = other_demand_of(profile);
  OtherDemand other_after = other_before;
  double added_instructions = 0;  // by the fix, in the counted warps

  Cost total(AccessKind kind, Cost ReplayedGroup::* side) const;
};

}  // namespace coalesce
