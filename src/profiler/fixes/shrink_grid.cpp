#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ShrinkGrid& /*fix*/) {
  return {.reach = Reach::threads, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::ShrinkGrid& fix, const Places& places) {
  return {
      .summary = "launch only the threads that have work",
      .steps = {
          fmt::format("launch: find the test of {} in front of {}; if it is a bound, let the grid cover just "
                      "that many threads, rounded up to whole blocks",
                      thread_indices_text(places), lines_text(fix)),
          "index: if it picks a part of the data, such as an edge, a row or every so many elements, launch a "
          "thread for each element of that part, and compute the old index from the thread's number"}};
}

}  // namespace coalesce
