#pragma once

#include <functional>
#include <optional>

#include "compare/element_layout.hpp"
#include "recording/memory_image.hpp"

namespace coalesce {

// An array in a buffer or a file, of which an image may hold only a part.
struct Elements {
  MemoryImage image;
  std::uint64_t image_offset = 0;       // where the image starts in the buffer
  std::uint64_t begin = 0, end = 0;     // likewise, the array
  std::optional<ElementLayout> layout;  // none if it has to be guessed
  std::uint64_t pitch = 0, width = 0;   // 0 unless each row starts anew
  std::function<bool(std::uint64_t)> is_address = [](std::uint64_t) { return false; };
  std::function<std::uint64_t(std::uint64_t)>
      moved_to;                      // from an offset in the unedited buffer; empty: the same
  std::optional<MemoryImage> input;  // the whole buffer before any kernel had it, if the runs differ in that
};

// How far the values of one column lie from those of a plain run.
struct Deviation {
  // Rounding leaves small values small, but it does not make most of them zero.
  bool has_lost_small_values() const { return 2 * zeroed > small; }

  std::string column;
  ValueKind kind = ValueKind::unsigned_integer;
  std::uint64_t compared = 0;
  std::uint64_t differing = 0;
  double typical = 0;  // the median magnitude of the plain values that are not zero
  double largest = 0;  // as a share of the plain value's magnitude plus the typical one
  std::uint64_t small = 0,
                zeroed = 0;  // values that are within the rounding bound of zero, and those that became it
  bool is_shuffled = false;  // the same values in another order
  bool is_whole = false;     // no value lay outside the images
  std::string example;       // "[12].x is 3 in place of 4"
};

// What reordered or contracted arithmetic may change, on the scale of Deviation::largest. 0 for integers.
double rounding_bound(ValueKind kind);

using ColumnFilter = std::function<bool(const std::string& name)>;

// One for each column. The layouts must both be unknown, or have the same columns. A value that the plain run
// left filled with `fresh_byte` was never written, and is left out. So is one that each run left as it
// was in its input. A lost column is not read, and shows no
// difference.
std::vector<Deviation> deviations_between(const Elements& plain, const Elements& other,
                                          std::optional<std::uint8_t> fresh_byte,
                                          const ColumnFilter& is_lost = {});

}  // namespace coalesce
