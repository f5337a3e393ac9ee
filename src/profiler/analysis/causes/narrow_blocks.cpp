#include <algorithm>
#include <utility>

#include "analysis/causes/block_sizes.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/pressure.hpp"

namespace coalesce {

// A row of the block fills only one sector, so a warp wastes none, but takes each from another line of the
// caches.
std::vector<Finding> narrow_blocks(const Evidence& evidence) {
  constexpr double least_share = 0.7, part_saved = 0.25, most_arithmetic_share = 0.5, fewest_bytes = 4 << 20;
  const Launch& launch = evidence.profile.launch;
  const Dim3 &grid = launch.grid.value(), &block = launch.block;
  const Footprint footprint = evidence.profile.footprint.value_or(Footprint{});
  if (evidence.facts.threads_cooperate || !evidence.facts.has_global_index ||
      evidence.facts.has_constant_size || grid.x * block.x < warp_size ||
      static_cast<double>(footprint.read_bytes + footprint.written_bytes) < fewest_bytes)
    return {};
  double in_short_rows = 0;
  for (const AccessGroup& group : evidence.groups) {
    const std::uint64_t width = group.spans.front().width;
    if (group.steps && std::cmp_equal(group.steps->x, width) && block.x * width <= sector_bytes &&
        std::cmp_greater_equal(group.steps->y, common::line_bytes))
      in_short_rows += static_cast<double>(group.traffic.sectors);
  }
  const auto now = in_short_rows >= least_share * evidence.sectors ? pressure_of(evidence) : std::nullopt;
  if (!now || now->share(Limit::arithmetic) > most_arithmetic_share) return {};
  const common::WidenBlock fix = block_of(usual_block_threads, launch);
  Finding finding = launch_finding(
      {evidence}, now->gain_at(std::max((1 - part_saved) * now->busy_seconds, now->limits[Limit::dram])),
      remark(RemarkKind::rows_are_short, block.x, warp_size / block.x), fix);
  finding.advice.places.launch->has_global_index = true;
  finding.advice.after = remark(RemarkKind::fewer_lines);
  return {finding};
}

}  // namespace coalesce
