#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::Interleave& fix) {
  const auto replay = [size = fix.size](const Evidence& launch, const AccessGroup& group) {
    return as_arrays(launch.recording.types, group, size);
  };
  return {.reach = Reach::arrays, .replay = replay, .change_workload = nullptr, .moves_data = true};
}

template <>
FixWords words_of_kind(const common::Interleave& fix, const Places& places) {
  const bool is_numba = places.language == Language::numba;
  FixWords words{
      .summary = is_numba
                     ? "create the array with order=\"F\", or transposed, so that neighbouring threads "
                       "own neighbouring elements"
                     : "store the array transposed, so that neighbouring threads own neighbouring elements",
      .steps = {fmt::format(
                    "index: element k of a thread's row moves to [k * rows + row] in {}: at {}, in each "
                    "variable or pointer that leads there, and in every other kernel that uses the data",
                    arrays_text(places), lines_text(fix)),
                "host: fill it and read it in the new order, or transpose it on the way; pass the number of "
                "rows to each launch"},
      .needs = "the array is only indexed, copied and freed: no cast or library sees its bytes",
      .price = {std::string(indexing_changes) +
                "; but if any thread may take any element, only the index has to change"},
      .name = "transposed storage of " + arrays_text(places)};
  add_sketch(words, R"(
__global__ void example(float* a, int rows, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  for (int k = 0; k < n; ++k)
    a[k * rows + row] += k;  /* was a[row * n + k] */
})");
  return words;
}

}  // namespace coalesce
