#include <algorithm>

#include "analysis/access/lane_pattern.hpp"
#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

bool is_scatter(const AccessGroup& group) { return group.kind == AccessKind::store && group.waste() > 0; }

// The stores come into order, and the loads that were in order take on the stores' pattern.
PlanAfter with_patterns_exchanged(const Evidence& launch, const AccessGroup& group) {
  if (is_scatter(group)) return neighbouring_elements(group, false);
  const auto scatter = std::ranges::find_if(launch.groups, is_scatter);
  if (group.kind != AccessKind::load || scatter == launch.groups.end() || !lanes_are_consecutive(group))
    return {};
  AccessPlan plan{scatter->elements, group.spans};
  for (WarpRequest& request : plan.elements) {
    for (std::uint64_t& address : request.addresses)
      address = address / scatter->element_bytes * group.element_bytes;
  }
  return {{plan}};
}

}  // namespace

template <>
Behaviour behaviour_of_kind(const common::GatherInstead& /*fix*/) {
  return {.reach = Reach::threads, .replay = with_patterns_exchanged, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::GatherInstead& fix, const Places& places) {
  return {
      .summary =
          "gather instead of scattering: let each thread store in order, and load from wherever its element "
          "comes from",
      .steps = {fmt::format("index: at {}, store to {} at the thread's own index, and load through the "
                            "inverse of the permutation",
                            lines_text(fix), arrays_text(places))},
      .needs = "each element of the output is written exactly once, and the input is another array",
      .price = {"the inverse permutation, which has to be computed or stored unless it is its own inverse"}};
}

}  // namespace coalesce
