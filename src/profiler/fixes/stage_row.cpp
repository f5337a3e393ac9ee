#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::StageRow& /*fix*/) {
  return {
      .reach = Reach::lines, .replay = elements_side_by_side, .change_workload = nullptr, .needs_time = true};
}

template <>
FixWords words_of_kind(const common::StageRow& /*fix*/, const Places& /*places*/) {
  return {.summary = "stage the row in shared memory: neighbouring offsets cannot all be aligned",
          .price = {"a barrier, and L1 already serves most of the overlap"}};
}

}  // namespace coalesce
