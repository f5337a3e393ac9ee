#include <algorithm>
#include <bit>
#include <utility>

#include "analysis/access/shared_index.hpp"
#include "analysis/access/thread_plans.hpp"
#include "analysis/access/warp_cooperation.hpp"
#include "analysis/causes/causes.hpp"

namespace coalesce {

namespace {

bool ascends(const WarpRequest& request) {
  std::uint64_t previous = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (!request.is_active(lane)) continue;
    if (request.addresses[lane] < previous) return false;
    previous = request.addresses[lane];
  }
  return true;
}

bool is_sorted_already(const AccessGroup& group) {
  return group.kind != AccessKind::atomic && std::ranges::all_of(group.elements, ascends);
}

bool loops(const Evidence& launch) {
  return std::ranges::any_of(launch.groups, [](const AccessGroup& group) { return group.rounds >= 2; });
}

// Values that fit in a sector cost one between them. Lanes that walk along rows use their sectors anyway.
std::optional<common::JoinArrays> joined_arrays(const GroupEvidence& evidence) {
  const std::vector<const AccessGroup*> loads = loads_at_same_index(evidence.launch, evidence.group);
  std::uint64_t bytes = 0;
  for (const AccessGroup* load : loads) bytes += load->element_bytes;
  if (loads.size() < 2 || bytes > sector_bytes || is_sorted_already(evidence.group) ||
      walks_long_row(evidence.group))
    return std::nullopt;
  return common::JoinArrays{{.size = std::bit_ceil(bytes)}, loads.size()};
}

}  // namespace

// The addresses follow no rule.
std::optional<Diagnosis> scattered(const GroupEvidence& evidence) {
  if (scatters_a_permutation(evidence))
    return Diagnosis{.seen = remark(RemarkKind::scatters_stores),
                     .fix = common::GatherInstead{},
                     .fallback = common::SortIndices{}};
  if (evidence.lanes.shape != LaneShape::irregular) return std::nullopt;
  if (const auto joined = joined_arrays(evidence))
    return Diagnosis{.seen = remark(RemarkKind::gathers_from_arrays, joined->count),
                     .fix = *joined,
                     .further = common::SortIndices{}};
  Diagnosis found{remark(RemarkKind::no_regular_step, pointee_of(evidence.group)), common::SortIndices{}};
  // Rows of different lengths, as in a sparse matrix, start anywhere but are contiguous.
  if (!evidence.source.is_indirect && is_sorted_already(evidence.group) &&
      evidence.launch.origin.library.empty() && loops(evidence.launch))
    found.fix = common::PadAndTranspose{};
  // Lanes cannot share a walk whose next step depends on the data, such as a merge.
  const bool steps_by_itself = !evidence.source.index.empty() && !evidence.source.has_loop;
  if (!evidence.of_structs && !steps_by_itself && suits_a_warp_per_row(evidence))
    found.fallback = std::exchange(found.fix, common::WarpPerRow{});
  // Arrays of fields would spread each struct over more sectors still. It can be fetched in one go instead.
  if (!evidence.of_structs || !warp_cooperates(evidence.launch.profile.launch, evidence.group) ||
      evidence.group.spans.size() == 1)
    return found;
  found.of_struct = element_of(evidence.types, evidence.group);
  found.further = std::exchange(found.fix, common::WarpAccess{on_struct(evidence, *found.of_struct)});
  return found;
}

}  // namespace coalesce
