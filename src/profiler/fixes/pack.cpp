#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::Pack& fix) {
  // Code that uses the elements in between goes on using the whole array.
  const auto replay = [size = fix.size](const Evidence& launch, const AccessGroup& group) {
    return group.element_bytes % size == 0 ? as_arrays(launch.recording.types, group, size) : PlanAfter{};
  };
  return {.reach = Reach::arrays,
          .replay = replay,
          .change_workload = nullptr,
          .moves_data = true,
          .keeps_original = true,
          .shrinks_data = true};
}

template <>
FixWords words_of_kind(const common::Pack& fix, const Places& places) {
  return {.summary = "pack the elements that are used into an array of their own",
          .steps = {fmt::format("host: allocate an array for the one element in every {} bytes of {} that "
                                "each access uses, and fill it wherever they are written",
                                fix.size, arrays_text(places)),
                    fmt::format("index: at {}, use the new array, with the thread's own number as the index",
                                lines_text(fix))},
          .price = {"code that uses the whole array keeps it, and the packed copy must be kept up to date"}};
}

}  // namespace coalesce
