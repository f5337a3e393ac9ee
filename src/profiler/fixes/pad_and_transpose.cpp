#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::PadAndTranspose& /*fix*/) {
  const auto replay = [](const Evidence& /*launch*/, const AccessGroup& group) {
    return neighbouring_elements(group);
  };
  return {.reach = Reach::lines, .replay = replay, .change_workload = nullptr, .is_best_case = true};
}

template <>
FixWords words_of_kind(const common::PadAndTranspose& /*fix*/, const Places& /*places*/) {
  return {.summary = "pad the threads' rows to one length, and store them transposed",
          .price = {indexing_changes}};
}

}  // namespace coalesce
