#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::PadAndTranspose& /*fix*/) {
  return {.reach = Reach::lines,
          .replay = elements_side_by_side,
          .change_workload = nullptr,
          .is_best_case = true};
}

template <>
FixWords words_of_kind(const common::PadAndTranspose& fix, const Places& places) {
  return {
      .summary = "pad the threads' rows to one length, and store them transposed",
      .steps =
          {fmt::format(
               "host: give every row of {} room for the longest, with element k of a row at [k * rows + row]",
               arrays_text(places)),
           fmt::format("loop: at {}, count k from 0 to the row's own length, and use that index",
                       lines_text(fix))},
      .price = {indexing_changes}};
}

}  // namespace coalesce
