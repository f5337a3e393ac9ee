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
};

}  // namespace common
