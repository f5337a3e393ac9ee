#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::StageRow& /*fix*/) {
  return {
      .reach = Reach::lines, .replay = elements_side_by_side, .change_workload = nullptr, .needs_time = true};
}

template <>
FixWords words_of_kind(const common::StageRow& fix, const Places& places) {
  return {
      .summary =
          "load the block's elements and their border into shared memory once, and read the neighbours there",
      .steps =
          {fmt::format("array: declare a shared tile for {}, as large as the block plus the window's radius "
                       "on each side",
                       arrays_text(places)),
           "copy: let the threads fill it in loops that step by the block's size, treat the array's edges "
           "there as the kernel does now, and wait at a barrier",
           fmt::format("access: at {}, read the tile at threadIdx plus the radius and the offset, with no "
                       "check of the edges",
                       lines_text(fix)),
           fmt::format(
               "index: every thread must reach the barrier, so check {} against the bounds only after it",
               thread_indices_text(places))},
      .needs = "the kernel does not write the array",
      .price = {"a barrier, and shared memory for the tile"}};
}

}  // namespace coalesce
