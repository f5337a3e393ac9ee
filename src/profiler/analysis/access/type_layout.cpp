#include "analysis/access/type_layout.hpp"

#include <algorithm>

namespace coalesce {
namespace {

constexpr std::size_t most_leaves = 4096;

std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) { return (value + unit - 1) / unit * unit; }

std::string member(const std::string& path, const Field& field) {
  return field.name.empty() ? path : path + "." + field.name;
}

bool holds_structs(const Types& types, const Type& type) {
  if (type.kind == TypeKind::array) return type.element && holds_structs(types, types[*type.element]);
  return type.kind == TypeKind::structure;
}

void add_leaves(const Types& types, const Subobject& object, std::vector<Subobject>& leaves) {
  const Type& type = types[object.type];
  if (leaves.size() >= most_leaves) return;
  if (!holds_structs(types, type)) {
    leaves.push_back(object);
  } else if (type.kind == TypeKind::array) {
    const std::uint64_t step = types[*type.element].size;
    for (std::uint64_t i = 0; step > 0 && i < std::min<std::uint64_t>(type.size / step, most_leaves); ++i) {
      add_leaves(types,
                 {*type.element, object.offset + i * step, object.path + "[" + std::to_string(i) + "]"},
                 leaves);
    }
  } else {
    for (const Field& field : type.fields) {
      add_leaves(types, {field.type, object.offset + field.offset, member(object.path, field)}, leaves);
    }
  }
}

Type with_fields_placed(const Types& types, Type type) {
  std::uint64_t end = 0;
  for (Field& field : type.fields) {
    field.offset = round_up(end, types[field.type].alignment);
    end = field.offset + types[field.type].size;
  }
  type.size = round_up(end, type.alignment);
  return type;
}

}  // namespace

std::vector<Subobject> objects_at(const Types& types, TypeId type, std::uint64_t offset) {
  std::vector<Subobject> chain{{type, 0, ""}};
  for (;;) {
    const Subobject outer = chain.back();
    const Type& current = types[outer.type];
    const std::uint64_t inside = offset - outer.offset;
    if (current.kind == TypeKind::array && current.element && types[*current.element].size > 0) {
      chain.push_back({*current.element, offset - inside % types[*current.element].size, outer.path + "[]"});
      continue;
    }
    // An empty base shares its offset with the first real member.
    const auto field = std::ranges::find_if(current.fields, [&](const Field& candidate) {
      const Type& held = types[candidate.type];
      return inside >= candidate.offset && inside - candidate.offset < held.size &&
             (held.kind != TypeKind::structure || !held.fields.empty());
    });
    if (field == current.fields.end()) return chain;
    chain.push_back({field->type, outer.offset + field->offset, member(outer.path, *field)});
  }
}

std::vector<Subobject> leaves_of(const Types& types, TypeId type) {
  std::vector<Subobject> leaves;
  add_leaves(types, {type, 0, ""}, leaves);
  std::ranges::stable_sort(leaves, {}, &Subobject::offset);
  return leaves;
}

std::optional<Type> without_padding(const Types& types, const Type& type) {
  Type ordered = with_fields_placed(types, type);
  const bool is_natural = ordered.size == type.size &&
                          std::ranges::equal(ordered.fields, type.fields, {}, &Field::offset, &Field::offset);
  if (type.kind != TypeKind::structure || type.fields.empty() || !is_natural ||
      std::ranges::count(type.fields, "", &Field::name) > 0)
    return std::nullopt;
  std::ranges::stable_sort(ordered.fields, std::greater(),
                           [&](const Field& field) { return types[field.type].alignment; });
  return with_fields_placed(types, ordered);
}

Realignment::Realignment(const Types& types, TypeId raised, std::uint64_t alignment)
    : types_(types), raised_(raised), alignment_(alignment) {}

Realignment::Layout Realignment::lay_out(TypeId id, std::uint64_t old_offset) const {
  const Type& type = types_[id];
  Layout layout{type.size, type.alignment, old_offset};
  if (id == raised_)
    return {round_up(type.size, alignment_), std::max(type.alignment, alignment_), old_offset};
  if (type.kind == TypeKind::array && type.element && types_[*type.element].size > 0) {
    const std::uint64_t step = types_[*type.element].size;
    const Layout element = lay_out(*type.element, old_offset % step);
    return {type.size / step * element.size, element.alignment,
            old_offset / step * element.size + element.offset};
  }
  // Until a member changes, the recorded offsets stand: they know of packing, bit-fields and empty bases.
  bool changed = false;
  std::uint64_t end = 0;
  for (const Field& field : type.fields) {
    const Type& held = types_[field.type];
    const bool holds_byte = old_offset >= field.offset && old_offset - field.offset < held.size;
    const Layout inner = lay_out(field.type, holds_byte ? old_offset - field.offset : 0);
    const bool was_raised = inner.alignment != held.alignment || inner.size != held.size;
    const std::uint64_t start = round_up(changed && field.offset > 0 ? end : field.offset,
                                         changed || was_raised ? inner.alignment : 1);
    changed = changed || was_raised;
    if (holds_byte) layout.offset = start + inner.offset;
    if (was_raised) layout.alignment = std::max(layout.alignment, inner.alignment);
    end = std::max(end, start + inner.size);
  }
  if (changed) layout.size = round_up(end, layout.alignment);
  return layout;
}

}  // namespace coalesce
