#include <algorithm>
#include <utility>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/source/kernel_facts.hpp"

namespace coalesce {
namespace {

constexpr double least_tiling_speed_up = 1.2;
constexpr std::uint32_t tile_side = 16;

bool is_in_loop(const AccessGroup& group) { return group.round_step != 0 && group.rounds > 1; }

// All threads in a row of the block load one element.
bool is_shared_by_row(const AccessGroup& group) {
  return group.steps && group.steps->x == 0 && group.steps->y != 0;
}

// Each row of the block loads the same neighbouring elements.
bool is_shared_by_column(const AccessGroup& group) {
  return group.steps && group.steps->y == 0 && std::cmp_equal(group.steps->x, group.spans.front().width);
}

}  // namespace

// As in a matrix product, each value that a loop loads is loaded by a whole row or column of the block.
std::vector<Finding> reloaded_data(const Evidence& evidence) {
  constexpr double least_share = 0.9, fewest_iterations = 2 * tile_side;
  if (!evidence.origin.library.empty() || evidence.origin.language == Language::triton) return {};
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
    each.after = each.before * (1.0 / tile_side);
    each.is_changed = true;
    add_parts(group, 1.0 / tile_side, parts);
  }
  const auto warps = static_cast<double>(std::max<std::uint64_t>(evidence.profile.counted_warps, 1));
  const double before = launch.other_before.global_requests, iterations = std::min(by_row, by_column) / warps;
  if (iterations < fewest_iterations || by_row + by_column < least_share * before ||
      read_kernel(evidence.recording.source_lines, evidence.profile).threads_cooperate)
    return {};
  // A thread reads four neighbouring words of its row's tile at once.
  constexpr double words_a_read = 4;
  const double words = std::max(1.0, parts.front().instruction->width / double{common::bank_bytes});
  launch.other_after.wavefronts +=
      words * (by_row / words_a_read + by_column + (by_row + by_column) / tile_side);
  const Gain gain = predict_gain(launch);
  if (!is_clear_gain(evidence, gain, least_tiling_speed_up)) return {};

  Finding finding = finding_at(evidence, parts, remark(RemarkKind::block_reloads, iterations), fix);
  const double after = before - (by_row + by_column) * (1 - 1.0 / tile_side);
  finding.advice.after = remark(RemarkKind::fewer_requests, before / warps, after / warps);
  finding.advice.count = count_change(evidence, "requests", before, after);
  finding.advice.gain = gain;
  Places& places = finding.advice.places;
  places.thread_indices = thread_indices_in(evidence);
  if (const auto loop =
          free_loop_around(evidence.recording.source_lines, evidence.profile, *parts.front().instruction))
    places.loop = loop->counter;
  return {finding};
}

}  // namespace coalesce
