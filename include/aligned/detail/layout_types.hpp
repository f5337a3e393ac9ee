#pragma once

#include <array>
#include <cstddef>

namespace aligned {

struct field_layout {
  const char* name;  // null unless the fields were listed
  std::size_t offset;
  std::size_t size;
  std::size_t alignment;  // of its type, or of the struct if that is packed tighter
};

template <std::size_t FieldCount>
struct layout {
  std::size_t size;
  std::size_t alignment;
  std::array<field_layout, FieldCount> fields;
  std::size_t padding;                             // between and after the fields
  std::array<std::size_t, FieldCount> best_order;  // indices into fields
  std::size_t best_size;                           // in that order, with no alignas on any field
  std::size_t loads;                               // to read one element, at up to 16 bytes each
  std::size_t best_alignment;                      // that keeps the size
  std::size_t best_loads;                          // at that alignment
};

}  // namespace aligned
