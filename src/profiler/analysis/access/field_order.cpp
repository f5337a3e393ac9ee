#include "analysis/access/field_order.hpp"

#include <algorithm>

namespace coalesce {
namespace {

std::uint64_t rounded_up_to(std::uint64_t size, std::uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

Type with_fields_placed(const Types& types, Type type) {
  std::uint64_t end = 0;
  for (Field& field : type.fields) {
    field.offset = rounded_up_to(end, types[field.type].alignment);
    end = field.offset + types[field.type].size;
  }
  type.size = rounded_up_to(end, type.alignment);
  return type;
}

}  // namespace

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

}  // namespace coalesce
