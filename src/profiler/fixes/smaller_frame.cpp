#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SmallerFrame& /*fix*/) {
  return {.reach = Reach::lines,
          .replay = nullptr,
          .change_workload = nullptr,
          .space = MemorySpace::local,
          .is_best_case = true};
}

template <>
FixWords words_of_kind(const common::SmallerFrame& fix, const Places& /*places*/) {
  return {
      .summary = fmt::format(
          "{} bytes a thread, as in {}, are too many to choose among: make the lengths constants and unroll "
          "the loops; move a table that is the same in every thread to __constant__ or __shared__ memory",
          fix.bytes, variable_text(fix)),
      .price = {"a register for each element that stays"}};
}

}  // namespace coalesce
