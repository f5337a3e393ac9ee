#include "analysis/gain/limits.hpp"
#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ReduceInBlock& fix) {
  const auto add_up_in_order = [](const WorkloadChange& change) {
    change.fixed.atomics.sectors = change.fixed.other.atomic_updates * usual_atomic_bytes / sector_bytes;
  };
  return {.reach = Reach::lines,
          .replay = nullptr,
          .change_workload = add_up_in_order,
          .blocks = static_cast<double>(fix.blocks)};
}

template <>
FixWords words_of_kind(const common::ReduceInBlock& fix, const Places& places) {
  FixWords words{
      .summary = fmt::format(
          "let about {} blocks loop over the input, each updating its own copy of the result in shared "
          "memory, and combine the copies at the end",
          fix.blocks),
      .steps = {fmt::format("array: give each block a shared copy of {}, set to {} before a barrier",
                            arrays_text(places), fix.is_sum ? "zero" : "the value that changes no result"),
                fmt::format("loop: put each thread's work in a grid-stride loop, with no early return, and "
                            "let the atomics at {} update the copy",
                            lines_text(fix)),
                "reduction: after a second barrier, merge the copy into the array with the same atomic",
                fmt::format("launch: about {} blocks, at every launch of the kernel; so few need many "
                            "threads each, up to 1024",
                            fix.blocks)},
      .needs =
          "the atomics' order does not matter, nothing uses their results, and the copy fits in every "
          "launch"};
  words.name = "sums kept for each block at " + place_of(fix);
  if (!fix.is_sum) return words;
  words.price = {"if the sums are floating-point, they round differently"};
  add_sketch(words, R"(
template <int Bins>
__global__ void example(const int* keys, int* sums, int count) {
  __shared__ int own[Bins];
  for (int k = threadIdx.x; k < Bins; k += blockDim.x) own[k] = 0;
  __syncthreads();
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < count; i += gridDim.x * blockDim.x)
    atomicAdd(&own[keys[i]], i);
  __syncthreads();
  for (int k = threadIdx.x; k < Bins; k += blockDim.x)
    atomicAdd(&sums[k], own[k]);
})");
  return words;
}

}  // namespace coalesce
