#include <algorithm>

#include "analysis/causes/causes.hpp"
#include "analysis/results/listing.hpp"

namespace coalesce {
namespace {

constexpr std::uint64_t narrowest_merged = 4;  // bytes

// The compiler merges equal fields that are wide enough, unless a possibly overlapping access comes between.
bool merges_unaided(const AccessGroup& group, const StructUse& use) {
  const std::uint64_t width = use.pieces.front().width;
  const bool uniform = width >= narrowest_merged && use.pieces.size() * width == use.size &&
                       std::ranges::count(use.pieces, width, &Span::width) == std::ssize(use.pieces);
  // The group's instructions are in order, and lie in the profile's array.
  const bool interleaved = std::any_of(group.instructions.front(), group.instructions.back(),
                                       [&](const Instruction& other) { return other.kind != group.kind; });
  return uniform && !interleaved && !group.loops_over_element;
}

std::vector<Remark> growth_of(const Types& types, TypeId raised, std::uint64_t alignment) {
  const Realignment layout(types, raised, alignment);
  std::vector<Remark> growth;
  for (TypeId id = 0; id < types.size(); ++id) {
    const Type& type = types[id];
    if (type.kind != TypeKind::structure || type.name.starts_with("__")) continue;
    const auto moves = [&](const Field& field) { return layout.offset_in(id, field.offset) != field.offset; };
    const std::string name = !type.name.empty() ? type.name
                             : type.definition  ? "the struct at " + location_text(*type.definition)
                                                : "a struct";
    if (layout.size_of(id) != type.size) {
      growth.push_back(remark(RemarkKind::holder_grows, name, type.size, layout.size_of(id)));
    } else if (std::ranges::any_of(type.fields, moves)) {
      growth.push_back(remark(RemarkKind::holder_fields_move, name));
    }
  }
  return growth;
}

}  // namespace

// A struct moves in narrow pieces because its alignment allows no wider ones.
std::optional<Diagnosis> under_aligned(const GroupEvidence& evidence) {
  if (!evidence.widened || evidence.widened->is_aligned) return std::nullopt;
  const StructUse& use = *evidence.widened;
  common::Align fix = aligned(evidence, use);
  fix.moves_whole = !merges_unaided(evidence.group, use);
  Diagnosis found{
      .seen = remark(RemarkKind::moves_in_pieces, subject_of(evidence.types, use), pieces_of(use)),
      .fix = fix,
      .of_struct = use,
      .further = beyond_widening(evidence)};
  const std::uint64_t alignment = fix.alignment;
  // A wrapper changes these arrays alone, unless the struct is a member of their elements.
  if (use.object && (!fix.wraps_type || !use.object->path.empty()))
    found.price = growth_of(evidence.types, use.object->type, alignment);
  if (evidence.group.pointee.pointer != nullptr && evidence.group.pointee.start % alignment != 0)
    found.price.push_back(remark(RemarkKind::pointer_would_fault, alignment));
  constexpr std::uint64_t x86_stack_alignment = 4;
  if (alignment > x86_stack_alignment) found.price.push_back(remark(RemarkKind::refused_by_value));
  return found;
}

}  // namespace coalesce
