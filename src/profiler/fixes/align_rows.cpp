#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::AlignRows& /*fix*/) {
  return {.reach = Reach::lines, .replay = elements_side_by_side, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::AlignRows& /*fix*/, const Places& places) {
  return {.summary =
              places.language == Language::arrays
                  ? "make the last dimension a multiple of 32 bytes, and start each slice at such a multiple"
                  : "start each warp's data on a multiple of 32 bytes: shift the index, or pad the rows",
          .price = {"up to 31 bytes more per row"}};
}

}  // namespace coalesce
