#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::GridConstant& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .space = MemorySpace::local};
}

template <>
FixWords words_of_kind(const common::GridConstant& fix, const Places& /*places*/) {
  return {
      .summary = "mark the parameter __grid_constant__, so that the threads read it without copying it",
      .steps = {fmt::format("kernel: mark {} `const __grid_constant__`, in each declaration of the kernel",
                            variable_text(fix))},
      .needs = "nothing writes to it, not even through a cast or a mutable field",
      .name = "__grid_constant__ on " + subject_of(fix)};
}

}  // namespace coalesce
