#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::PadAndTranspose& /*fix*/) {
  return {.reach = Reach::lines,
          .replay = elements_side_by_side,
          .change_workload = nullptr,
          .is_best_case = true};
}

template <>
FixWords words_of_kind(const common::PadAndTranspose& /*fix*/, const Places& /*places*/) {
  return {.summary = "pad the threads' rows to one length, and store them transposed",
          .price = {indexing_changes}};
}

}  // namespace coalesce
