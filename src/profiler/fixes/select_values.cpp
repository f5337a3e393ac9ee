#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SelectValues& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .space = MemorySpace::local};
}

template <>
FixWords words_of_kind(const common::SelectValues& fix, const Places& places) {
  return {.summary = "choose between the values, not between the arrays",
          .steps = {fmt::format("index: at {}, read from {} by name and choose among the values, as in `flag "
                                "? a[k] : b[k]`, in place of the pointer or reference to one of them",
                                lines_text(fix), arrays_text(places)),
                    "loop: give each loop over them a constant length, and #pragma unroll"},
          .price = {"a register for each element of all the arrays"}};
}

}  // namespace coalesce
