#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SortIndices& /*fix*/) {
  return {.reach = Reach::lines,
          .replay = elements_side_by_side,
          .change_workload = nullptr,
          .is_best_case = true};
}

template <>
FixWords words_of_kind(const common::SortIndices& /*fix*/, const Places& /*places*/) {
  return {.summary = "sort or bin the indices, or the keys that lead to them",
          .price = {"the sort, which pays only if the order is reused"}};
}

}  // namespace coalesce
