#include "analysis/causes/causes.hpp"

namespace coalesce {

// Inactive lanes leave gaps between the active ones.
std::optional<Diagnosis> idle_lanes(const GroupEvidence& evidence) {
  if (evidence.lanes.shape != LaneShape::gapped) return std::nullopt;
  return Diagnosis{remark(RemarkKind::few_lanes, evidence.lanes.active_share * warp_size), common::Compact{}};
}

}  // namespace coalesce
