#include <algorithm>

#include "analysis/causes/causes.hpp"

namespace coalesce {

// Each lane uses some of its struct, and the rest comes along.
std::optional<Diagnosis> partial_struct(const GroupEvidence& evidence) {
  if (!evidence.packed) return std::nullopt;
  const StructUse& use = *evidence.packed;
  // A library's functions take its struct whole, so there the fields cannot be parted.
  const common::WarpAccess whole{on_struct(evidence, use)};
  const bool stays_whole = is_library_type(whole.type, whole.definition.file) &&
                           2 * bytes_of(use.pieces) >= use.size && lanes_are_consecutive(evidence.group);
  const std::uint64_t used = bytes_of(use.pieces);
  Diagnosis found{.seen = remark(used == 1 ? RemarkKind::one_byte_used : RemarkKind::partly_used, used,
                                 subject_of(evidence.types, use)),
                  .fix = stays_whole ? Fix(whole) : fields_split(evidence, use),
                  .of_struct = use};
  if (std::ranges::any_of(evidence.launch.profile.global(),
                          [](const Instruction& each) { return !each.why_unknown.empty(); }))
    found.price.push_back(remark(RemarkKind::more_may_be_used));
  return found;
}

}  // namespace coalesce
