#include <algorithm>

#include "analysis/access/shared_index.hpp"
#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::JoinArrays& fix) {
  // The one load that is left is shared out among those that it replaces.
  const auto replay = [size = fix.size](const Evidence& launch, const AccessGroup& group) {
    const std::size_t arrays = loads_at_same_index(launch, group).size();
    if (arrays < 2) return PlanAfter{};
    const std::uint64_t word = std::min<std::uint64_t>(size, common::portable_widest_access);
    AccessPlan plan{group.elements, {}};
    for (std::uint64_t at = 0; at < size; at += word) plan.spans.push_back({at, word});
    for (WarpRequest& request : plan.elements) {
      for (std::uint64_t& address : request.addresses) address = address / group.element_bytes * size;
    }
    return PlanAfter{{plan}, 1 / static_cast<double>(arrays)};
  };
  return {.reach = Reach::lines, .replay = replay, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::JoinArrays& fix, const Places& places) {
  return {
      .summary = fmt::format("keep the {} values of each index together in one {}-byte vector, so that one "
                             "load fetches them all",
                             fix.count, fix.size),
      .steps = {fmt::format("array: join {} into one array of structs of {} bytes, aligned to {}, such as {}",
                            arrays_text(places), fix.size,
                            std::min<std::uint64_t>(fix.size, common::portable_widest_access),
                            fix.size == 8    ? "float2"
                            : fix.size == 16 ? "float4"
                                             : "double4_16a"),
                fmt::format("access: at {}, load the element once, and take its fields", lines_text(fix))},
      .price = {
          "the code that fills these arrays changes too, or a kernel has to pack them whenever they change"}};
}

}  // namespace coalesce
