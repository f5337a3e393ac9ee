#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::StageRow& /*fix*/) {
  return {
      .reach = Reach::lines, .replay = elements_side_by_side, .change_workload = nullptr, .needs_time = true};
}

template <>
FixWords words_of_kind(const common::StageRow& /*fix*/, const Places& /*places*/) {
  return {
      .summary =
          "load the row into shared memory first, since accesses at neighbouring offsets cannot all be "
          "aligned",
      .price = {
          "a barrier; and the L1 cache already serves most of these accesses, so the speed-up may be small"}};
}

}  // namespace coalesce
