#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ConstantIndex& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .space = MemorySpace::local};
}

template <>
FixWords words_of_kind(const common::ConstantIndex& fix, const Places& /*places*/) {
  FixWords words{
      .summary =
          fmt::format("make every index into {} a compile-time constant, so that it can stay in registers",
                      variable_text(fix)),
      .steps = {fmt::format("index: at {}, turn each access at a run-time index into a loop over all "
                            "elements that compares each index with it",
                            lines_text(fix)),
                "loop: give each loop over it a constant length, and #pragma unroll"},
      .price = {fix.length > 0
                    ? "a register and a comparison for each element"
                    : "a register and a comparison for each element, which does not pay beyond a few dozen"},
      .name = "constant indices into " + subject_of(fix)};
  add_sketch(words, R"(
template <int N>
__device__ void example(float (&a)[N], int index, float value) {
#pragma unroll
  for (int k = 0; k < N; ++k)  /* was a[index] += value */
    a[k] = k == index ? a[k] + value : a[k];
})");
  return words;
}

}  // namespace coalesce
