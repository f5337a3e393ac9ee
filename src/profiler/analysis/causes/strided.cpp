#include "analysis/causes/causes.hpp"

namespace coalesce {
namespace {

FixKind cure_for_stride(const AccessGroup& group, const LanePattern& lanes, const Dim3& block) {
  const bool warps_span_rows = block.x < warp_size && block.y > 1;
  const bool rows_are_short = lanes.run > group.instructions.front()->width && lanes.run < sector_bytes;
  if (warps_span_rows && (rows_are_short || lanes.shares_elements)) return FixKind::widen_block;
  if (group.loops_over_element) return FixKind::warp_per_row;
  if (group.spans.size() > 1 && bytes_of(group.spans) == group.element_bytes) return FixKind::interleave;
  if (group.spans.size() == 1 && lanes.step > 0 && lanes.step < std::int64_t{sector_bytes})
    return FixKind::pack;
  return FixKind::follow_contiguous;
}

}  // namespace

// Lanes lie a regular step apart.
std::optional<Diagnosis> strided(const GroupEvidence& evidence) {
  const LanePattern& lanes = evidence.lanes;
  if (lanes.shape != LaneShape::stepped) return std::nullopt;
  return Diagnosis{.seen = remark(RemarkKind::lane_step, lanes.step, pointee_of(evidence.group), lanes.run),
                   .fix = {cure_for_stride(evidence.group, lanes, evidence.launch.profile.launch.block)},
                   .step = lanes.step};
}

}  // namespace coalesce
