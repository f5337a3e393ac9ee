#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ShareTiles& fix) {
  // For each tile, a warp waits once for its loads and once at the barriers.
  const auto wait_for_tiles = [](const WorkloadChange& change) {
    constexpr double instructions_kept = 0.7;  // since shared memory needs no 64-bit addresses
    const double tiles = change.fixed.loads.requests / 2;
    change.fixed.waits = {.for_l1 = 2 * tiles, .beyond_l1 = tiles};
    change.fixed.instructions = instructions_kept * change.now.instructions;
  };
  return {.reach = Reach::lines,
          .replay = nullptr,
          .change_workload = wait_for_tiles,
          .block_threads = fix.side * fix.side};
}

template <>
FixWords words_of_kind(const common::ShareTiles& fix, const Places& places) {
  FixWords words{
      .summary =
          "load each value once for the block, into tiles in shared memory; if this is a plain matrix "
          "product, cuBLAS does better still",
      .steps = {fmt::format("array: declare a shared tile of {0} x {0} elements for each of {1}, with one "
                            "more column if it is read "
                            "transposed, and launch blocks of {0} x {0} threads",
                            fix.side, arrays_text(places)),
                fmt::format("loop: let {} step by {}; in each iteration, every thread loads one element of "
                            "each tile, or zero "
                            "beyond the array's edge, with threadIdx.x along that array's contiguous index, "
                            "and waits at a barrier",
                            loop_text(places), fix.side),
                fmt::format("access: at {}, read the tiles in an inner loop of {} iterations, and wait at a "
                            "second barrier",
                            lines_text(fix), fix.side),
                fmt::format(
                    "index: every thread must reach the barriers, so check {} against the bounds only at "
                    "the loads and the store",
                    thread_indices_text(places))},
      .needs = "the kernel does not write these arrays",
      .price = {"two barriers for each tile"}};
  add_sketch(words, R"(
__global__ void example(float* a, float* b, float* c, int n) {
  __shared__ float of_a[16][16], of_b[16][16];
  int x = threadIdx.x, column = blockIdx.x * 16 + x;
  int y = threadIdx.y, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int at = 0; at < n; at += 16) {
    bool in_a = row < n && at + x < n;
    bool in_b = column < n && at + y < n;
    of_a[y][x] = in_a ? a[row * n + at + x] : 0;
    of_b[y][x] = in_b ? b[(at + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += of_a[y][k] * of_b[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] += sum;
})");
  return words;
}

}  // namespace coalesce
