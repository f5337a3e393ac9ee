#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SortIndices& /*fix*/) {
  return {.reach = Reach::lines,
          .replay = elements_side_by_side,
          .change_workload = nullptr,
          .is_best_case = true};
}

template <>
FixWords words_of_kind(const common::SortIndices& /*fix*/, const Places& places) {
  if (places.language == Language::arrays)
    return {.summary =
                fmt::format("sort the indices once with {}, and keep whatever goes with them in that order",
                            places.library == "CuPy"  ? "cupy.argsort"
                            : places.library == "XLA" ? "jnp.argsort"
                                                      : "torch.argsort"),
            .price = {"the sort, which pays only if the order is reused"}};
  return {.summary = "sort or bin the indices, or the keys that lead to them",
          .price = {"the sort, which pays only if the order is reused"}};
}

}  // namespace coalesce
