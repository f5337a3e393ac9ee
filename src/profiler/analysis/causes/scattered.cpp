#include "analysis/causes/causes.hpp"

namespace coalesce {

// The addresses follow no rule.
std::optional<Diagnosis> scattered(const GroupEvidence& evidence) {
  if (evidence.lanes.shape != LaneShape::irregular) return std::nullopt;
  return Diagnosis{remark(RemarkKind::no_regular_step, pointee_of(evidence.group)), {FixKind::sort_indices}};
}

}  // namespace coalesce
