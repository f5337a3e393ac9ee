#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::LoadAhead& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::LoadAhead& fix, const Places& places) {
  return {
      .summary =
          fmt::format("make the loads of {} iterations at once, so that they wait together", fix.count),
      .steps =
          {fmt::format("loop: let {} take {} iterations at a time, in two inner loops under #pragma unroll "
                       "that each check the bound",
                       loop_text(places), fix.count),
           fmt::format(
               "loads: in the first, copy what those iterations read from {} (at {}) into local arrays of {}",
               arrays_text(places), lines_text(fix), fix.count),
           "body: in the second, do each iteration's work in the old order, from those copies"},
      .needs = "a value that an earlier iteration writes is not loaded ahead, but carried in a variable"};
}

}  // namespace coalesce
