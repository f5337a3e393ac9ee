#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::StageRow& /*fix*/) {
  const auto replay = [](const Evidence& /*launch*/, const AccessGroup& group) {
    return neighbouring_elements(group);
  };
  return {.reach = Reach::lines, .replay = replay, .change_workload = nullptr, .needs_time = true};
}

template <>
FixWords words_of_kind(const common::StageRow& /*fix*/, const Places& /*places*/) {
  return {.summary = "stage the row in shared memory: neighbouring offsets cannot all be aligned",
          .price = {"a barrier, and L1 already serves most of the overlap"}};
}

}  // namespace coalesce
