#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/layout_change.hpp"
#include "recording/types.hpp"

namespace coalesce {

enum class ValueKind { unsigned_integer, signed_integer, half, bfloat, single, double_precision };

inline bool is_floating(ValueKind kind) { return kind >= ValueKind::half; }

// A scalar field, or an array of them, in each element of a buffer.
struct Column {
  std::string name;  // ".velocity.x"; empty if the element is that scalar
  ValueKind kind = ValueKind::unsigned_integer;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;  // 1, 2, 4 or 8
  std::uint64_t count = 1;
  std::uint64_t stride = 0;

  bool operator==(const Column&) const = default;
};

// The values in an element. Padding and pointers are in no column.
struct ElementLayout {
  std::string type;
  std::uint64_t size = 0;
  std::vector<Column> columns;

  bool operator==(const ElementLayout&) const = default;
};

using common::LayoutChange;

// None for `char`, which says nothing of what a buffer holds.
std::optional<ElementLayout> layout_of(const std::vector<Type>& types, TypeId element);

// From a name alone, such as "float const", for a program without debug information.
std::optional<ElementLayout> layout_of_builtin(std::string name);

ElementLayout layout_of_scalar(ValueKind kind, std::uint64_t size);

// The struct before and after, as plain bytes.
std::pair<ElementLayout, ElementLayout> layouts_around(const LayoutChange& change);

// The type behind the pointer that lies at `offset` in a parameter.
std::optional<TypeId> pointee_in(const std::vector<Type>& types, TypeId parameter, std::uint64_t offset);

// `after` with the columns of `before`, in that order. None unless it has them all.
std::optional<ElementLayout> with_columns_of(const ElementLayout& before, const ElementLayout& after);

}  // namespace coalesce
