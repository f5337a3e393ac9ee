#include <algorithm>

#include "analysis/access/diagonals.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/results/user_line.hpp"

namespace coalesce {
namespace {

// Where the addresses follow no rule, nothing shows what other threads in a warp would do to them.
bool is_mostly_irregular(const Evidence& evidence) {
  double irregular_less_others = 0;
  for (const AccessGroup& group : evidence.groups) {
    const auto sectors = static_cast<double>(group.traffic.sectors);
    irregular_less_others += group.steps ? -sectors : sectors;
  }
  return irregular_less_others > 0;
}

// In a block of several rows, the fault may lie in which thread takes which element.
std::optional<Fix> reshaped_block(const Evidence& evidence, const AccessGroup& group) {
  const Launch& launch = evidence.profile.launch;
  const auto& steps = group.steps;
  const auto depends_on_y = [](const AccessGroup& each) { return !each.steps || each.steps->y != 0; };
  // The rows of some blocks all do the same work.
  if (!steps || std::ranges::none_of(evidence.groups, depends_on_y) || is_mostly_irregular(evidence))
    return std::nullopt;
  const bool is_narrow = launch.block.x % warp_size != 0;
  constexpr std::uint32_t usual_rows = 8;
  const common::OnBlock block{.block_x = is_narrow ? warp_size : launch.block.x,
                              .block_y = is_narrow ? usual_rows : launch.block.y};
  if (std::abs(steps->y) < std::abs(steps->x)) return common::SwapXAndY{block};
  return is_narrow ? std::optional(common::WidenBlock{block}) : std::nullopt;
}

// Each thread moves all of a short row, which starts where one wide access can.
bool fits_one_access(const AccessGroup& group) {
  const std::uint64_t size = group.element_bytes;
  if (group.kind == AccessKind::atomic || group.loops_over_element || group.spans.size() <= 1) return false;
  const bool is_filled =
      group.spans.size() * group.spans.front().width == size && bytes_of(group.spans) == size;
  const auto is_aligned = [&](const WarpRequest& request) {
    return std::ranges::all_of(request.addresses, [&](std::uint64_t start) { return start % size == 0; });
  };
  return is_filled && common::best_alignment(size, common::portable_widest_access) == size &&
         std::ranges::all_of(group.elements, is_aligned);
}

// A warp that runs along the other index moves the waste to the accesses that are coalesced now.
bool little_is_coalesced(const Evidence& launch) {
  constexpr double most_share = 0.2;
  double coalesced = 0, wasteful = 0;
  for (const AccessGroup& group : launch.groups) {
    if (group.traffic.sectors > group.traffic.requests)
      (group.waste() == 0 ? coalesced : wasteful) += static_cast<double>(group.traffic.requests);
  }
  return coalesced <= most_share * wasteful;
}

// In a volume whose contiguous index comes from z, a swap of x and y would leave the lanes a row apart.
bool runs_along_z(const Evidence& evidence, const AccessGroup& group) {
  const Launch& launch = evidence.profile.launch;
  return launch.block.z > 1 && group.steps && std::abs(group.steps->y) >= std::int64_t{sector_bytes} &&
         little_is_coalesced(evidence);
}

// Threads too few to occupy the SMs gain more from lanes that share their loops.
bool suits_diagonal_storage(const GroupEvidence& evidence) {
  constexpr std::uint64_t fewest_threads_an_sm = 4ULL * warp_size;
  return threads_of(evidence.launch.profile.launch) >=
             fewest_threads_an_sm * evidence.group.multiprocessors &&
         walks_diagonals(evidence.launch, evidence.group, evidence.lanes.step);
}

// The copy is cheap only beside a kernel that reads the array many times over, and never writes it.
std::optional<Fix> copy_for(const GroupEvidence& evidence, const common::OnElements& row) {
  constexpr double fewest_passes = 8;
  const AccessGroup& group = evidence.group;
  double loaded = 0;
  for (const AccessGroup& other : evidence.launch.groups) {
    if (other.pointee.start != group.pointee.start) continue;
    if (other.kind != AccessKind::load) return std::nullopt;
    loaded += static_cast<double>(other.traffic.bytes) * scale_to_launch(evidence.launch.profile).value_or(1);
  }
  const auto& allocation = group.instructions.front()->allocation;
  if (!allocation || loaded < fewest_passes * static_cast<double>(allocation->bytes)) return std::nullopt;
  return common::TransposedCopy{{row}};
}

}  // namespace

// Lanes lie a regular step apart.
std::optional<Diagnosis> strided(const GroupEvidence& evidence) {
  const LanePattern& lanes = evidence.lanes;
  const AccessGroup& group = evidence.group;
  if ((lanes.shape == LaneShape::stepped || lanes.shape == LaneShape::shifted) &&
      is_split_by_block(evidence)) {
    const auto reshaped = reshaped_block(evidence.launch, group);
    if (reshaped || lanes.shape == LaneShape::shifted)
      return Diagnosis{.seen = remark(RemarkKind::warp_spans_rows, evidence.launch.profile.launch.block.x),
                       .fix = reshaped.value_or(common::AlignRows{}),
                       .step = group.steps->y};
  }
  if (lanes.shape != LaneShape::stepped || scatters_a_permutation(evidence)) return std::nullopt;
  const bool sets_launch = evidence.launch.origin.library.empty();
  const auto step = static_cast<std::uint64_t>(std::abs(lanes.step));
  // Otherwise other warps take the elements in between, and the layout is not at fault.
  const bool owns_row = group.element_bytes >= step && step > 0;
  const common::OnElements row{.size = step};
  const common::Interleave transposed{{row}};
  const common::ThroughTile tiled;
  const auto reshaped = sets_launch ? reshaped_block(evidence.launch, group) : std::nullopt;
  const bool has_wrong_index =
      (sets_launch && (runs_along_z(evidence.launch, group) || suits_diagonal_storage(evidence))) ||
      (!reshaped && evidence.source.splits_flat_index && little_is_coalesced(evidence.launch));

  Diagnosis found{.seen = remark(RemarkKind::lane_step, step, pointee_of(group), lanes.run),
                  .fix = tiled,
                  .step = lanes.step};
  if (step == group.element_bytes && fits_one_access(group) &&
      evidence.launch.origin.language == Language::cuda) {
    found.fix = common::OneAccess{row, group.spans.size()};
    found.further = transposed;
  } else if (!owns_row && has_wrong_index) {
    found.fix = common::FollowContiguous{};
  } else if (reshaped) {
    found.fix = *reshaped;
    if (lanes.run < sector_bytes) found.fallback = tiled;
  } else if (!owns_row && suits_a_warp_per_row(evidence)) {
    found.fix = common::WarpPerRow{};
    found.fallback = tiled;
  } else if (!owns_row && (evidence.source.is_indirect || evidence.source.is_from_own_data ||
                           group.kind == AccessKind::atomic)) {
    found.fix = common::SortIndices{};
  } else if (!owns_row) {
    if (little_is_coalesced(evidence.launch)) found.fix = common::FollowContiguous{};
  } else if (group.spans.size() > 1 && suits_a_warp_per_row(evidence)) {
    found.fix = common::WarpPerRow{};
    found.further = transposed;
    found.fallback = copy_for(evidence, row);
  } else if (group.spans.size() > 1) {
    found.fix = transposed;
    found.further = copy_for(evidence, row);
    found.fallback = tiled;
  } else {
    found.fix = step <= 2 * sector_bytes ? Fix(common::Pack{row}) : transposed;
  }
  const auto& source = group.instructions.front()->source;
  if (passes_through(source, "/block_load.cuh") || passes_through(source, "/block_store.cuh"))
    found.price.push_back(remark(RemarkKind::cub_can_transpose));
  return found;
}

}  // namespace coalesce
