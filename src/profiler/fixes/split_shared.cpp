#include <fmt/ranges.h>

#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SplitShared& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .space = MemorySpace::shared};
}

template <>
FixWords words_of_kind(const common::SplitShared& fix, const Places& /*places*/) {
  return {.summary = "keep each field in a shared array of its own",
          .steps = {
              fmt::format(
                  "array: in place of {}, declare one of the same length for each field ({}, and any other)",
                  shared_array_text(fix), fmt::join(fix.fields, ", ")),
              fmt::format("index: every access to it, not only those at {}, takes the field's array; a copy "
                          "of a whole element becomes one for each field",
                          lines_text(fix))}};
}

}  // namespace coalesce
