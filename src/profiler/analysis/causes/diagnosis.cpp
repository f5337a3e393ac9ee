#include "analysis/causes/diagnosis.hpp"

#include <algorithm>

#include "analysis/access/replay.hpp"

namespace coalesce {

GroupEvidence::GroupEvidence(const Evidence& whole, const AccessGroup& wasteful)
    : launch(whole), types(whole.recording.types), group(wasteful) {
  const bool of_structs = is_struct(types, group);
  const LanePattern elements = classify_lanes(group.elements, group.element_bytes);
  lanes = of_structs
              ? elements
              : classify_lanes(group.instructions.front()->requests, group.instructions.front()->width);
  // With debug information, an array inside a struct may hold structs worth aligning.
  if (!of_structs && (!group.element_type || group.spans.size() <= 1)) return;

  std::size_t fewest_spans = 0;
  for (const StructUse& use : structs_worth_widening(types, group)) {
    const AccessPlan after = plan_under(fix_of(FixKind::align, types, use), types, group);
    // The innermost of equals.
    if (widened && after.spans.size() > fewest_spans) continue;
    if (replay(after, group.kind).sectors >= replay({group.elements, group.spans}, group.kind).sectors)
      continue;
    widened = use;
    fewest_spans = after.spans.size();
  }
  const StructUse element = element_of(types, group);
  const bool is_dense = elements.shape == LaneShape::dense || elements.shape == LaneShape::shifted;
  if (is_dense && (!element.is_whole || group.spans.size() > 1)) packed = element;
}

Remark subject_of(const Types& types, const StructUse& use) {
  if (use.object)
    return remark(RemarkKind::known_struct, use.name, use.size, types[use.object->type].alignment);
  return use.name.empty() ? remark(RemarkKind::unknown_element, use.size)
                          : remark(RemarkKind::named_element, use.name, use.size);
}

Remark pieces_of(const StructUse& use) {
  const auto [narrowest, widest] = std::ranges::minmax(use.pieces, {}, &Span::width);
  const RemarkKind kind = widest.width == 1                 ? RemarkKind::byte_pieces
                          : narrowest.width == widest.width ? RemarkKind::equal_pieces
                                                            : RemarkKind::unequal_pieces;
  return remark(kind, use.pieces.size(), narrowest.width, widest.width);
}

Remark pointee_of(const AccessGroup& group) {
  return group.pointee.name.empty() ? Remark{} : remark(RemarkKind::through_type, group.pointee.name);
}

Fix fix_of(FixKind kind, const Types& types, const StructUse& use) {
  Fix fix{.kind = kind, .type = use.name, .size = use.size, .alignment = use.best_alignment};
  if (use.object && types[use.object->type].definition)
    fix.definition = {types[use.object->type].definition->file, types[use.object->type].definition->line};
  return fix;
}

std::optional<Fix> beyond_widening(const GroupEvidence& evidence) {
  const StructUse element = element_of(evidence.types, evidence.group);
  if (!element.is_whole || element.size <= evidence.widened->best_alignment ||
      !lanes_are_consecutive(evidence.group))
    return std::nullopt;
  return fix_of(FixKind::warp_access, evidence.types, element);
}

}  // namespace coalesce
