#include <algorithm>

#include "analysis/causes/causes.hpp"

namespace coalesce {

// Lanes are adjacent, but do not start on a sector.
std::optional<Diagnosis> misaligned_base(const GroupEvidence& evidence) {
  if (evidence.lanes.shape != LaneShape::shifted || is_split_by_block(evidence)) return std::nullopt;
  const AccessGroup& group = evidence.group;
  // The bins of a histogram lie where the data puts them.
  if (group.kind == AccessKind::atomic && evidence.source.is_from_data) return std::nullopt;
  const bool is_stencil = std::ranges::any_of(evidence.launch.groups, [&](const AccessGroup& other) {
    const auto [low, high] =
        std::minmax({first_address(other.elements.front()), first_address(group.elements.front())});
    return &other != &group && other.kind == group.kind && high - low < sector_bytes;
  });
  // A tile is a copy, which writes would not reach.
  const bool is_written = std::ranges::any_of(evidence.launch.groups, [&](const AccessGroup& other) {
    return other.kind != AccessKind::load &&
           (&other == &group || (other.pointee.is_located() && other.pointee.start == group.pointee.start));
  });
  return Diagnosis{remark(RemarkKind::starts_in_sector, evidence.lanes.start_in_sector),
                   is_stencil && !is_written ? Fix(common::StageRow{}) : common::AlignRows{}};
}

}  // namespace coalesce
