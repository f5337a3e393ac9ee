#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <utility>

#include "analysis/access/shared_index.hpp"
#include "analysis/access/thread_plans.hpp"
#include "analysis/access/warp_cooperation.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/results/user_line.hpp"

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

// As in a cell list, a loop over part of a list gives the index, and each thread has its own item in the same
// arrays. A list with as many entries as there are items is then an order of them.
std::optional<common::FollowList> list_behind(const Evidence& launch, const AccessGroup& gather) {
  const auto bytes_in = [](const AccessGroup& group) {
    return group.instructions.front()->allocation.value_or(Allocation{}).bytes;
  };
  const auto own = std::ranges::find_if(launch.groups, [&](const AccessGroup& group) {
    return group.pointee.start == gather.pointee.start && group.rounds < 2 && lanes_are_consecutive(group);
  });
  if (gather.kind != AccessKind::load || gather.waste() == 0 || !gather.pointee.is_located() ||
      own == launch.groups.end())
    return std::nullopt;
  const std::uint64_t items = bytes_in(gather) / std::max<std::uint64_t>(own->element_bytes, 1);
  if (2 * items <= threads_of(launch.profile.launch)) return std::nullopt;
  const AccessFacts facts = facts_of(launch, gather);
  if (!facts.is_indirect || !facts.row_loop) return std::nullopt;
  const FunctionText function(launch.recording.source_lines,
                              user_line(gather.instructions.front()->source).value());
  const auto names = function.names_behind(words_in(facts.index));
  for (const AccessGroup& group : launch.groups) {
    if (group.kind != AccessKind::load || group.pointee.start == gather.pointee.start ||
        bytes_in(group) != items * group.spans.front().width || group.waste() == 0)
      continue;
    const AccessFacts list = facts_of(launch, group);
    if (list.index == facts.row_loop->name && names.contains(list.array))
      return common::FollowList{{}, list.array};
  }
  return std::nullopt;
}

// That order also mends the walk along the list itself.
std::optional<common::FollowList> list_of_items(const GroupEvidence& evidence) {
  const Evidence& launch = evidence.launch;
  if (evidence.group.kind != AccessKind::load || !evidence.source.row_loop ||
      !launch.origin.library.empty() || !launch.profile.instructions[MemorySpace::shared].empty())
    return std::nullopt;
  // Each costs a reading of the source, and an unrolled kernel has hundreds.
  std::array<const AccessGroup*, 4> worst{};
  const auto all = launch.groups | std::views::transform([](const AccessGroup& group) { return &group; });
  const auto end =
      std::ranges::partial_sort_copy(all, worst, std::greater(), &AccessGroup::waste, &AccessGroup::waste)
          .out;
  for (const AccessGroup* gather : std::span(worst.begin(), end)) {
    if (auto list = list_behind(launch, *gather)) return list;
  }
  return std::nullopt;
}

}  // namespace

// The addresses follow no rule.
std::optional<Diagnosis> scattered(const GroupEvidence& evidence) {
  if (scatters_a_permutation(evidence))
    return Diagnosis{.seen = remark(RemarkKind::scatters_stores),
                     .fix = common::GatherInstead{},
                     .fallback = common::SortIndices{}};
  if (evidence.lanes.shape != LaneShape::irregular) return std::nullopt;
  if (const auto list = list_of_items(evidence))
    return Diagnosis{.seen = remark(RemarkKind::gathers_by_list, list->list), .fix = *list};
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
