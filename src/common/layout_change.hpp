#pragma once

#include <cstdint>
#include <vector>

namespace common {

// How an edit moves the fields of a struct. It is empty for an edit that moves none.
struct LayoutChange {
  struct Field {
    std::uint64_t old_offset = 0, new_offset = 0, size = 0;
  };

  std::uint64_t old_size = 0, new_size = 0;
  std::vector<Field> fields;

  // Arrays of such elements keep each field in a column. Of a group of n elements, the i-th has its field at
  // n * old_offset + i * size from the group's start. Bytes after the last whole element stay where they are.
  bool into_columns = false;
  std::uint64_t group = 0;  // in elements; 0 if the whole buffer is one group
};

}  // namespace common
