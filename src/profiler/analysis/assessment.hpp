#pragma once

#include "analysis/diagnosis.hpp"

namespace coalesce {

// A group, with its costs scaled from the sample requests to the counted warps.
struct Assessed {
  const AccessGroup* group;
  std::optional<Diagnosis> diagnosis;
  Cost now;
  Cost after;
  Cost after_by_warp;
};

// The groups that one edit would fix.
using Members = std::vector<const Assessed*>;

std::vector<Assessed> assess(const Types& types, const Kernel& kernel,
                             const std::vector<AccessGroup>& groups);

// One kind of access over the whole kernel, with the cost `fixed` in place of each member's.
Cost kernel_cost(const std::vector<Assessed>& all, AccessKind kind, const Members& members,
                 Cost Assessed::* fixed);

Gain gain_of(const Recording& recording, const Kernel& kernel, const AccessProfile& profile,
             const std::vector<Assessed>& all, const Members& members, Cost Assessed::* fixed);

}  // namespace coalesce
