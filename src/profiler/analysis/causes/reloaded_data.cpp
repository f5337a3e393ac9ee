#include <algorithm>

#include "analysis/access/plans.hpp"
#include "analysis/access/thread_plans.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/source/kernel_facts.hpp"

namespace coalesce {
namespace {

constexpr double least_tiling_speed_up = 1.2;
constexpr std::uint32_t tile_side = 16;
constexpr double kept_by_tile = 1.0 / tile_side;  // of the loads

bool is_in_loop(const AccessGroup& group) { return group.round_step != 0 && group.rounds > 1; }

// All threads in a row of the block load one element.
bool is_shared_by_row(const AccessGroup& group) {
  return group.steps && group.steps->x == 0 && group.steps->y != 0;
}

// Each row of the block loads the same elements.
bool is_shared_by_column(const AccessGroup& group) {
  return group.steps && group.steps->y == 0 && group.steps->x != 0;
}

// Otherwise x and y are the wrong way round, and swapping them comes first.
bool stores_along_x(const Evidence& evidence) {
  return std::ranges::all_of(evidence.groups, [](const AccessGroup& group) {
    return group.kind == AccessKind::load || (group.steps && !steps_over_data(group));
  });
}

std::optional<Finding> tiling(const ReplayedLaunch& launch, const std::vector<Part>& parts, Remark seen,
                              Fix fix) {
  const Evidence& evidence = launch.seen;
  const Gain gain = predict_gain(launch);
  if (!is_clear_gain(evidence, gain, least_tiling_speed_up)) return std::nullopt;
  Finding finding = finding_at(evidence, parts, std::move(seen), std::move(fix));
  const double before = launch.other_before.global_requests;
  double after = before;
  for (const Part& part : parts)
    after -= (1 - kept_by_tile) * static_cast<double>(part.instruction->traffic->requests);
  const double warps = warps_counted_in(evidence.profile);
  finding.advice.after = remark(RemarkKind::fewer_requests, before / warps, after / warps);
  finding.advice.count = count_change(evidence, "requests", before, after);
  finding.advice.gain = gain;
  Places& places = finding.advice.places;
  places.thread_indices = thread_indices_in(evidence);
  if (const auto loop =
          free_loop_around(evidence.recording.source_lines, evidence.profile, *parts.front().instruction))
    places.loop = loop->counter;
  return finding;
}

// As in a matrix product, each value that a loop loads is loaded by a whole row or column of the block.
std::optional<Finding> in_product(const Evidence& evidence) {
  constexpr double least_share = 0.9, fewest_iterations = 2 * tile_side;
  const common::ShareTiles fix{{}, tile_side};
  ReplayedLaunch launch{evidence, behaviour_of(fix)};
  std::vector<Part> parts;
  double by_row = 0, by_column = 0;
  for (ReplayedGroup& each : launch.groups) {
    const AccessGroup& group = *each.group;
    if (group.kind != AccessKind::load || !is_in_loop(group) ||
        !(is_shared_by_row(group) || is_shared_by_column(group)))
      continue;
    (is_shared_by_row(group) ? by_row : by_column) += static_cast<double>(group.traffic.requests);
    each.after =
        (steps_over_data(group) ? cost_of(lanes_side_by_side(evidence, group), group) : each.before) *
        kept_by_tile;
    each.is_changed = true;
    add_parts(group, kept_by_tile, parts);
  }
  const double warps = warps_counted_in(evidence.profile);
  const double before = launch.other_before.global_requests, iterations = std::min(by_row, by_column) / warps;
  if (iterations < fewest_iterations || by_row + by_column < least_share * before ||
      !stores_along_x(evidence))
    return std::nullopt;
  // A thread reads four neighbouring words of its row's tile at once.
  constexpr double words_a_read = 4;
  const double words = std::max(1.0, parts.front().instruction->width / double{common::bank_bytes});
  launch.other_after.wavefronts +=
      words * (by_row / words_a_read + by_column + (by_row + by_column) / tile_side);
  return tiling(launch, parts, remark(RemarkKind::block_reloads, iterations), fix);
}

// As in a filter with a wide window, each element is loaded by many of the threads around it.
std::optional<Finding> in_window(const Evidence& evidence) {
  constexpr double smallest_window = 36, least_share = 0.4;
  constexpr std::int64_t widest_element = 16;
  // A further loop, over channels or offsets, moves the window beyond any border.
  if (std::ranges::count_if(evidence.loops, [](const BusyLoop& loop) { return loop.share >= least_share; }) >
      2)
    return std::nullopt;
  const common::StageRow fix;
  ReplayedLaunch launch{evidence, behaviour_of(fix)};
  std::vector<Part> parts;
  double requests = 0, bytes = 0;
  for (ReplayedGroup& each : launch.groups) {
    const AccessGroup& group = *each.group;
    if (group.kind != AccessKind::load || !group.steps || group.steps->y == 0 || group.steps->x <= 0 ||
        group.steps->x > widest_element)
      continue;
    requests += static_cast<double>(group.traffic.requests);
    bytes += static_cast<double>(group.traffic.bytes);
    each.after = each.before * kept_by_tile;
    each.is_changed = true;
    add_parts(group, kept_by_tile, parts);
  }
  const AccessProfile& profile = evidence.profile;
  const double window = requests / warps_counted_in(profile);
  if (window < smallest_window || requests < least_share * launch.other_before.global_requests ||
      !profile.footprint ||
      2 * bytes * scale_to_launch(profile).value_or(1) <
          smallest_window * static_cast<double>(profile.footprint->read_bytes))
    return std::nullopt;
  launch.other_after.wavefronts += requests;
  // A load from the tile needs no 64-bit address, and no check of the edges.
  constexpr double instructions_saved_a_load = 3;
  launch.added_instructions = -instructions_saved_a_load * requests;
  return tiling(launch, parts, remark(RemarkKind::windows_overlap, window), fix);
}

}  // namespace

// The threads of a block load the same values over and over.
std::vector<Finding> reloaded_data(const Evidence& evidence) {
  if (!evidence.origin.library.empty() || evidence.origin.language == Language::triton ||
      !evidence.profile.instructions[MemorySpace::shared].empty())
    return {};
  auto found = in_product(evidence);
  if (!found) found = in_window(evidence);
  return found ? std::vector{std::move(*found)} : std::vector<Finding>();
}

}  // namespace coalesce
