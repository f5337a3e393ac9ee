#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::KeepInRegisters& /*fix*/) {
  return {.reach = Reach::lines,
          .replay = nullptr,
          .change_workload = nullptr,
          .space = MemorySpace::local,
          .is_best_case = true};
}

template <>
FixWords words_of_kind(const common::KeepInRegisters& fix, const Places& places) {
  const char* price = "more registers, and more code";
  if (places.language == Language::numba)
    return {.summary = "use scalars or a tuple in place of the cuda.local.array", .price = {price}};
  return {
      .summary = "inline those calls, or pass and return by value; a virtual call has to become a switch",
      .steps = {fmt::format("calls: mark __forceinline__ each function that {}; one in another file must "
                            "first move to a header",
                            fix.definition.file.empty() ? "is not inlined, at or around " + lines_text(fix)
                                                        : "takes the address of " + variable_text(fix))},
      .price = {price}};
}

}  // namespace coalesce
