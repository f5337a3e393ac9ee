#include "analysis/causes/causes.hpp"

namespace coalesce {

// A struct is aligned, but the code takes it field by field.
std::optional<Diagnosis> split_access(const GroupEvidence& evidence) {
  if (!evidence.widened) return std::nullopt;
  const StructUse& use = *evidence.widened;
  return Diagnosis{
      .seen = remark(RemarkKind::aligned_yet_split, subject_of(evidence.types, use), pieces_of(use)),
      .fix = common::MoveWhole{on_struct(evidence, use)},
      .of_struct = use,
      .further = beyond_widening(evidence)};
}

}  // namespace coalesce
