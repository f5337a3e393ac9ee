#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::AvoidHeap& fix) {
  return {.reach = Reach::lines,
          .replay = lanes_side_by_side,
          .change_workload = nullptr,
          .is_best_case = !fix.allocates,
          .hides_time = fix.allocates};
}

template <>
FixWords words_of_kind(const common::AvoidHeap& fix, const Places& places) {
  if (!fix.allocates)
    return {
        .summary = "keep those objects in one array, in place of a malloc or new for each",
        .steps = {fmt::format("host: allocate room for all of them with cudaMalloc, in the order in which "
                              "threads use them at {}",
                              lines_text(fix)),
                  "calls: let the kernel that makes them construct them there, and drop each free or delete"},
        .needs = "their number has a known bound"};
  return {.summary = "do without malloc and new in device code",
          .steps = {fmt::format("array: if {}, as used at {}, has a small bound on its length, make it a "
                                "local array of that length",
                                arrays_text(places), lines_text(fix)),
                    "host: otherwise allocate one buffer for all threads with cudaMalloc, and keep a "
                    "thread's element k at [k * threads + thread]",
                    "calls: drop each free or delete of it"},
          .needs =
              "the length never exceeds the bound, and a local array is not used by another thread or a "
              "later kernel"};
}

}  // namespace coalesce
