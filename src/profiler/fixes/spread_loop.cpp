#include <algorithm>

#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SpreadLoop& fix) {
  // Lanes that were idle now share the requests and the instructions.
  const auto fill_warps = [](const WorkloadChange& change) {
    const double filled = std::min(1.0, change.now.block_threads / warp_size);
    Workload& fixed = change.fixed;
    fixed.instructions *= filled;
    fixed.special_instructions *= filled;
    fixed.waits = fixed.waits * filled;
    fixed.closing_seconds = change.gpu.timing.exchange_seconds;
    fixed.imbalance = 1;
  };
  return {.reach = Reach::threads,
          .replay = nullptr,
          .change_workload = fill_warps,
          .blocks = static_cast<double>(fix.blocks),
          .block_threads = static_cast<double>(fix.block_threads)};
}

template <>
FixWords words_of_kind(const common::SpreadLoop& fix, const Places& places) {
  const std::string launch =
      fmt::format("launch: use about {} blocks of {} threads, at every launch of the kernel", fix.blocks,
                  fix.block_threads);
  const std::string name = fmt::format("its loop shared by {} blocks", fix.blocks);
  if (fix.strides_by_grid)
    return {.summary = "launch more blocks, among which the kernel's loop already divides its work",
            .steps = {launch,
                      "host: enlarge any array that has an entry for each block or thread, and the "
                      "code that adds those entries up"},
            .price = {"any floating-point sums round differently"},
            .name = name};
  FixWords words{
      .summary = "share the loop among a whole grid, as a grid-stride loop",
      .steps = {fmt::format(
          "loop: start {} at blockIdx.x * blockDim.x + threadIdx.x past its first value, and "
          "step by gridDim.x * blockDim.x; drop any test that lets only one thread or block run it",
          loop_text(places))},
      .needs =
          "the iterations share nothing but totals, and any place that several of them update is updated "
          "atomically",
      .name = name};
  if (!places.totals.empty()) {
    words.steps.push_back(fmt::format(
        "reduction: each thread now holds only a part of {}; {}", totals_text(places),
        places.keeps_best
            ? "these belong together, so find each block's best set by shuffles or in shared memory, with "
              "the earliest iteration on a tie, and store one for each block to choose among"
            : "combine the parts in device memory that you reset before the launch, with "
              "aligned::warp_atomic_add, warp_atomic_min or warp_atomic_max"));
    words.steps.emplace_back(
        "uses: move the code after the loop that needs the whole result into a second kernel, or to the "
        "host");
    words.price = {"any floating-point sums round differently"};
  }
  words.steps.push_back(launch);
  add_sketch(words, R"(
__global__ void example(const int* values, int* sums, int count) {
  int sum = 0;
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < count; i += gridDim.x * blockDim.x)
    sum += values[i];
  atomicAdd(&sums[0], sum);
})");
  return words;
}

}  // namespace coalesce
