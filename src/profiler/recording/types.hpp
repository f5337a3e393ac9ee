#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recording/access_profile.hpp"

namespace coalesce {

using TypeId = std::uint32_t;  // index into Recording::types

struct Field {
  std::string name;  // empty for a base class
  std::uint64_t offset = 0;
  TypeId type = 0;
};

enum class TypeKind { scalar, pointer, array, structure };

// A type from the program's debug information, with typedefs and qualifiers resolved.
struct Type {
  TypeKind kind = TypeKind::scalar;
  std::string name;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::optional<TypeId> element;  // of an array, or behind a pointer
  std::vector<Field> fields;
  std::optional<SourceLocation> definition;
};

}  // namespace coalesce
