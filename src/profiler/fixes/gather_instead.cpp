#include <algorithm>
#include <cmath>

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

// As far as the input fits in L2, each part of it comes from DRAM only once, however it is read.
void read_through_l2(const WorkloadChange& change) {
  const double input = std::max(change.now.loads.dram_bytes, 1.0);
  const double room = change.gpu.timing.usable_l2_share * static_cast<double>(change.gpu.l2_bytes);
  change.fixed.loads.dram_bytes =
      std::lerp(change.fixed.loads.dram_bytes, input, std::min(1.0, room / input));
}

}  // namespace

template <>
Behaviour behaviour_of_kind(const common::GatherInstead& /*fix*/) {
  return {.reach = Reach::threads, .replay = with_patterns_exchanged, .change_workload = read_through_l2};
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
