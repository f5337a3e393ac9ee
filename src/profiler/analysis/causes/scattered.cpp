#include <utility>

#include "analysis/access/thread_plans.hpp"
#include "analysis/causes/causes.hpp"

namespace coalesce {

// The addresses follow no rule.
std::optional<Diagnosis> scattered(const GroupEvidence& evidence) {
  if (evidence.lanes.shape != LaneShape::irregular) return std::nullopt;
  Diagnosis found{remark(RemarkKind::no_regular_step, pointee_of(evidence.group)), {FixKind::sort_indices}};
  // Rows of different lengths, as in a sparse matrix, start anywhere but are contiguous.
  if (!evidence.of_structs && walks_long_row(evidence.group) && evidence.launch.origin.library.empty())
    found.fallback = std::exchange(found.fix, {FixKind::warp_per_row});
  // Arrays of fields would spread each struct over more sectors still. It can be fetched in one go instead.
  if (!evidence.of_structs || !warp_can_gather(evidence.group) || evidence.group.spans.size() == 1)
    return found;
  found.of_struct = element_of(evidence.types, evidence.group);
  found.further = std::exchange(found.fix, fix_of(FixKind::warp_access, evidence, *found.of_struct));
  return found;
}

}  // namespace coalesce
