#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::PassContiguous& /*fix*/) {
  return {.reach = Reach::lines, .replay = lanes_side_by_side, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::PassContiguous& /*fix*/, const Places& /*places*/) {
  return {.summary =
              "keep the input in the layout that this call reads, instead of passing a transposed, permuted "
              "or stepped view",
          .price = {"a copy to that layout has the same stride, so it pays only if it is reused"}};
}

}  // namespace coalesce
