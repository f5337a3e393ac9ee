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
  return {.summary = fmt::format(
              "each thread indexes {} bytes at run time, as in {}, which is too much for registers: make the "
              "lengths constants and unroll "
              "the loops; move a table that is the same in every thread to __constant__ or __shared__ memory",
              fix.bytes, variable_text(fix)),
          .price = {"a register for each element that stays"}};
}

}  // namespace coalesce
