#pragma once

#include <string>
#include <vector>

#include "recording/types.hpp"

namespace coalesce {

using Types = std::vector<Type>;

// A member at any depth, or the object itself.
struct Subobject {
  TypeId type = 0;
  std::uint64_t offset = 0;
  std::string path;  // ".link[].e[][]"
};

// From `type` itself inwards, the objects that hold the byte at `offset`.
std::vector<Subobject> objects_at(const Types& types, TypeId type, std::uint64_t offset);

// Scalars, pointers and arrays of them, in order of offset; at most a few thousand.
std::vector<Subobject> leaves_of(const Types& types, TypeId type);

// The struct with its fields in the order that leaves the least padding. None unless the compiler alone chose
// their places: bit-fields, unions, base classes and packed or specially aligned fields are left as they are.
std::optional<Type> without_padding(const Types& types, const Type& type);

// The layout that types would have if one of them were given a larger alignment.
class Realignment {
 public:
  Realignment(const Types& types, TypeId raised, std::uint64_t alignment);

  std::uint64_t size_of(TypeId type) const { return lay_out(type, 0).size; }
  std::uint64_t offset_in(TypeId type, std::uint64_t old_offset) const {
    return lay_out(type, old_offset).offset;
  }

 private:
  struct Layout {
    std::uint64_t size;
    std::uint64_t alignment;
    std::uint64_t offset;  // where the byte asked about goes
  };

  Layout lay_out(TypeId id, std::uint64_t old_offset) const;

  const Types& types_;
  TypeId raised_;
  std::uint64_t alignment_;
};

}  // namespace coalesce
