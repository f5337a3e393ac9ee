#pragma once

#include "analysis/access/replay.hpp"

namespace coalesce {

// How a group would access memory after a fix. With no parts, it stays as it is.
struct PlanAfter {
  std::vector<AccessPlan> parts;
  std::optional<double>
      weight;  // how often they run for one run of the sample; none: until as many bytes move
};

PlanAfter plan_under(const Fix& fix, const Types& types, const Launch& launch, const AccessGroup& group);

// Scaled to the warps that were counted.
Cost cost_of(const PlanAfter& plan, const AccessGroup& group);

}  // namespace coalesce
