#include <bit>

#include "analysis/causes/causes.hpp"

namespace coalesce {

// A struct moves whole, and its size allows no wider pieces.
std::optional<Diagnosis> odd_size(const GroupEvidence& evidence) {
  if (!evidence.packed || !evidence.packed->is_whole || evidence.group.kind == AccessKind::atomic)
    return std::nullopt;
  const StructUse& use = *evidence.packed;
  const bool by_warp = lanes_are_consecutive(evidence.group);
  Diagnosis found{
      .seen = remark(RemarkKind::moves_in_pieces, subject_of(evidence.types, use), pieces_of(use)),
      .fix = by_warp ? moved_together(evidence, use) : fields_split(evidence, use),
      .of_struct = use};
  if (by_warp) found.fallback = fields_split(evidence, use);
  if (const std::uint64_t padded = std::bit_ceil(use.size);
      by_warp && padded <= evidence.group.widest_access && padded > use.size)
    found.price.push_back(
        remark(RemarkKind::padding_moves_more, padded, 100 * (padded - use.size) / use.size));
  return found;
}

}  // namespace coalesce
