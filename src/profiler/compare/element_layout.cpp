#include "compare/element_layout.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace coalesce {
namespace {

constexpr std::size_t most_columns = 4096;

std::optional<ElementLayout> floating_layout(const std::string& name) {
  static const std::map<std::string, std::pair<ValueKind, std::uint64_t>> known{
      {"float", {ValueKind::single, 4}},
      {"double", {ValueKind::double_precision, 8}},
      {"__half", {ValueKind::half, 2}},
      {"_Float16", {ValueKind::half, 2}},
      {"__nv_bfloat16", {ValueKind::bfloat, 2}}};
  const auto found = known.find(name);
  if (found == known.end()) return std::nullopt;
  return layout_of_scalar(found->second.first, found->second.second);
}

Column column_of_bytes(std::string name, std::uint64_t offset, std::uint64_t size) {
  if (std::has_single_bit(size) && size <= sizeof(std::uint64_t))
    return {std::move(name), ValueKind::unsigned_integer, offset, size};
  return {std::move(name), ValueKind::unsigned_integer, offset, 1, size, 1};
}

std::vector<Column> columns_of(const std::vector<Type>& types, TypeId id);

std::vector<Column> columns_of_array(const std::vector<Type>& types, const Type& array) {
  const std::uint64_t stride = types[array.element.value()].size;
  const std::uint64_t count = stride > 0 ? array.size / stride : 0;
  std::vector<Column> columns;
  for (const Column& inner : columns_of(types, *array.element)) {
    if (inner.count == 1 || inner.count * inner.stride == stride) {
      columns.push_back({"[]" + inner.name, inner.kind, inner.offset, inner.size, count * inner.count,
                         inner.count == 1 ? stride : inner.stride});
      continue;
    }
    for (std::uint64_t i = 0; i < count && columns.size() <= most_columns; ++i) {
      Column& column = columns.emplace_back(inner);
      column.name = "[" + std::to_string(i) + "]" + inner.name;
      column.offset += i * stride;
    }
  }
  return columns;
}

std::vector<Column> columns_of(const std::vector<Type>& types, TypeId id) {
  const Type& type = types[id];
  if (const auto floating = floating_layout(type.name)) return floating->columns;
  if (type.kind == TypeKind::array) return columns_of_array(types, type);
  if (type.kind == TypeKind::scalar) {
    Column column = column_of_bytes("", 0, type.size);
    if (type.name.find("unsigned") == std::string::npos) column.kind = ValueKind::signed_integer;
    return {column};
  }
  std::vector<Column> columns;
  for (const Field& field : type.fields) {
    for (Column& column : columns_of(types, field.type)) {
      if (!field.name.empty()) column.name = "." + field.name + column.name;
      column.offset += field.offset;
      columns.push_back(std::move(column));
    }
  }
  return columns;
}

}  // namespace

ElementLayout layout_of_scalar(ValueKind kind, std::uint64_t size) {
  return {"", size, {{"", kind, 0, size}}};
}

std::optional<ElementLayout> layout_of(const std::vector<Type>& types, TypeId element) {
  while (types[element].kind == TypeKind::array) element = types[element].element.value();
  const Type& type = types[element];
  ElementLayout layout{type.name, type.size, columns_of(types, element)};
  if (type.size <= 1 || layout.columns.size() > most_columns) return std::nullopt;
  return layout;
}

std::optional<ElementLayout> layout_of_builtin(std::string name) {
  name = name.substr(0, name.find(" const"));
  const bool is_vector = name.ends_with('2') || name.ends_with('3') || name.ends_with('4');
  auto layout = floating_layout(name);
  if (!layout && is_vector) layout = floating_layout(name.substr(0, name.size() - 1));
  if (name == "int") layout = layout_of_scalar(ValueKind::signed_integer, sizeof(int));
  if (name == "unsigned int") layout = layout_of_scalar(ValueKind::unsigned_integer, sizeof(int));
  return layout;
}

std::pair<ElementLayout, ElementLayout> layouts_around(const LayoutChange& change) {
  ElementLayout before{.size = change.old_size}, after{.size = change.new_size};
  for (const LayoutChange::Field& field : change.fields) {
    const std::string name = " at byte " + std::to_string(field.old_offset);
    before.columns.push_back(column_of_bytes(name, field.old_offset, field.size));
    after.columns.push_back(column_of_bytes(name, field.new_offset, field.size));
  }
  return {before, after};
}

std::optional<TypeId> pointee_in(const std::vector<Type>& types, TypeId parameter, std::uint64_t offset) {
  const Type& type = types[parameter];
  if (offset >= type.size) return std::nullopt;
  if (type.kind == TypeKind::pointer) return offset == 0 ? type.element : std::nullopt;
  if (type.kind == TypeKind::array)
    return pointee_in(types, type.element.value(), offset % types[*type.element].size);
  for (const Field& field : type.fields) {
    if (offset < field.offset) continue;
    if (const auto found = pointee_in(types, field.type, offset - field.offset)) return found;
  }
  return std::nullopt;
}

std::optional<ElementLayout> with_columns_of(const ElementLayout& before, const ElementLayout& after) {
  if (before == after) return after;
  ElementLayout matched{after.type, after.size};
  for (const Column& column : before.columns) {
    const auto twin = std::ranges::find(after.columns, column.name, &Column::name);
    if (twin == after.columns.end() || twin->size != column.size || twin->count != column.count ||
        twin->kind != column.kind)
      return std::nullopt;
    matched.columns.push_back(*twin);
  }
  return matched;
}

}  // namespace coalesce
