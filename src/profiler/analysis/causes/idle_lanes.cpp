#include "analysis/causes/causes.hpp"

namespace coalesce {

// Inactive lanes leave gaps between the active ones.
std::optional<Diagnosis> idle_lanes(const GroupEvidence& evidence) {
  if (evidence.lanes.shape != LaneShape::gapped) return std::nullopt;
  const double active_share = evidence.lanes.active_share;
  return Diagnosis{.seen = remark(RemarkKind::few_lanes, active_share * warp_size),
                   .fix = {FixKind::compact},
                   .thread_factor = active_share};
}

}  // namespace coalesce
