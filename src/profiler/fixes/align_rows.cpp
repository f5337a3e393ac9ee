#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::AlignRows& /*fix*/) {
  return {.reach = Reach::lines, .replay = elements_side_by_side, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::AlignRows& fix, const Places& places) {
  return {.summary =
              places.language == Language::arrays
                  ? "make the last dimension a multiple of 32 bytes, and start each slice at such a multiple"
                  : "start each warp's data on a multiple of 32 bytes: shift the index, or pad the rows",
          .steps = {fmt::format("host: if {} has rows, round their length up to a multiple of 32 bytes, as "
                                "cudaMallocPitch does, and use that pitch in every index and copy",
                                arrays_text(places)),
                    fmt::format("index: if the index at {} starts from 1 or another offset, let the threads "
                                "count from 0 and skip the first elements by a test",
                                lines_text(fix))},
          .price = {"up to 31 bytes more per row"}};
}

}  // namespace coalesce
