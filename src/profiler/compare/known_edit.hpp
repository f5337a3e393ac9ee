#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/layout_change.hpp"

namespace coalesce {

// What is known of the change from one build to the other.
struct KnownEdit {
  std::vector<common::LayoutChange> layout_changes;
  bool keeps_launches = true;  // each launch does what it did, so memory is also compared right after it
  std::set<common::BufferChange> buffer_changes;
  std::set<std::uint64_t> row_bytes;  // that the profile saw in the arrays that are transposed
  bool reorders_arithmetic = false;
  // The functions that do so; empty if they are not known. Nothing may be rounded anew before one has run.
  std::set<std::string> reordering_kernels;
};

}  // namespace coalesce
