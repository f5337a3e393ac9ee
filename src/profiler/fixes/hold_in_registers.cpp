#include <algorithm>

#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::HoldInRegisters& /*fix*/) {
  const auto once_for_the_loop = [](const Evidence& /*launch*/, const AccessGroup& group) {
    return PlanAfter{{AccessPlan{group.elements, group.spans}}, 1 / std::max(group.rounds, 1.0)};
  };
  const auto drop_their_instructions = [](const WorkloadChange& change) {
    const double saved = std::max(change.now.requests() - change.fixed.requests(), 0.0);
    change.fixed.instructions = std::max(change.now.instructions - saved, change.fixed.requests());
  };
  return {.reach = Reach::lines,
          .replay = once_for_the_loop,
          .change_workload = drop_their_instructions,
          .leaves_loop = true};
}

template <>
FixWords words_of_kind(const common::HoldInRegisters& fix, const Places& places) {
  return {
      .summary = "keep those values in local variables while the loop runs",
      .steps = {fmt::format("before the loop: read what {} takes from {} into variables, and let the loop "
                            "use those",
                            lines_text(fix), arrays_text(places)),
                "after the loop: store each variable that it changed"},
      .needs = "nothing else in the loop reaches the same memory through another pointer or index",
      .price = {"a register for each value"},
      .name = "values kept in registers at " + place_of(fix)};
}

}  // namespace coalesce
