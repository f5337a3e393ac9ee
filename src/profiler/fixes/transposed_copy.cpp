#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::TransposedCopy& fix) {
  const auto replay = [size = fix.size](const Evidence& launch, const AccessGroup& group) {
    return as_arrays(launch.recording.types, group, size);
  };
  // Whether it pays depends on what the copy costs, which only a run shows.
  return {.reach = Reach::lines, .replay = replay, .change_workload = nullptr, .is_best_case = true};
}

template <>
FixWords words_of_kind(const common::TransposedCopy& fix, const Places& places) {
  return {.summary = "give this kernel a transposed copy, and leave the array as it is for the others",
          .steps = {fmt::format("launch: before each one, copy {} so that element k of a row lies at "
                                "[k * rows + row], and pass the copy",
                                arrays_text(places)),
                    fmt::format("index: read the copy in that order at {}", lines_text(fix))},
          .needs = "the kernel does not write the array",
          .price = {"the copy's memory, and one pass over the array before each launch"},
          .name = "a transposed copy of " + arrays_text(places)};
}

}  // namespace coalesce
