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
FixWords words_of_kind(const common::SortIndices& fix, const Places& places) {
  if (places.language == Language::arrays)
    return {.summary =
                fmt::format("sort the indices once with {}, and keep whatever goes with them in that order",
                            places.library == "CuPy"  ? "cupy.argsort"
                            : places.library == "XLA" ? "jnp.argsort"
                                                      : "torch.argsort"),
            .price = {"the sort, which pays only if the order is reused"}};
  if (places.index_source == IndexSource::thread)
    return {.summary = "give neighbouring threads neighbouring elements",
            .steps = {
                fmt::format("index: at {}, the index is computed from the thread's number ({}); let that "
                            "number run along the last, contiguous subscript of {}",
                            lines_text(fix), thread_indices_text(places), arrays_text(places)),
                "loop: where a thread takes a run of items, let it take every n-th in a grid of n threads"}};
  return {.summary = "sort or bin the indices, or the keys that lead to them",
          .steps = {fmt::format(
                        "host: sort the threads' items by the place in {} that each uses at {}, or by the "
                        "key that leads there, as thrust::sort_by_key does",
                        arrays_text(places), lines_text(fix)),
                    "uses: keep whatever else belongs to an item, such as its result, in the same new order"},
          .price = {"the sort, which pays only if the order is reused"}};
}

}  // namespace coalesce
