#include "analysis/causes/causes.hpp"

namespace coalesce {

// Each lane uses some of its struct, and the rest comes along.
std::optional<Diagnosis> partial_struct(const GroupEvidence& evidence) {
  if (!evidence.packed) return std::nullopt;
  const StructUse& use = *evidence.packed;
  return Diagnosis{
      .seen = remark(RemarkKind::partly_used, bytes_of(use.pieces), subject_of(evidence.types, use)),
      .fix = fix_of(FixKind::split_fields, evidence.types, use),
      .of_struct = use};
}

}  // namespace coalesce
