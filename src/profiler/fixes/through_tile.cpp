#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ThroughTile& /*fix*/) {
  return {.reach = Reach::lines,
          .replay = lanes_side_by_side,
          .change_workload = go_through_shared_memory,
          .fills_tile = true};
}

template <>
FixWords words_of_kind(const common::ThroughTile& fix, const Places& places) {
  FixWords words{
      .summary = places.language == Language::numba ? "transpose through a tile in a cuda.shared.array"
                                                    : "transpose through a tile in shared memory, so that "
                                                      "both the loads and the stores run along rows",
      .steps =
          {fmt::format("array: declare a shared tile for the part of {} that one block uses, with one more "
                       "element in each row, against bank conflicts; if that part exceeds 48 KB, go through "
                       "it in pieces",
                       arrays_text(places)),
           fmt::format("access: at {}, use the tile in place of the array", lines_text(fix)),
           "copy: fill the tile before those loads, or write it out after those stores, with threadIdx.x "
           "running along the array's contiguous index; put a barrier between the copy and the accesses",
           fmt::format("index: every thread must reach the barrier, so check {} against the bounds only at "
                       "the accesses to global memory",
                       thread_indices_text(places))},
      .needs = "no other block writes that part of the array during the launch",
      .price = {"a barrier, and shared memory for the tile"}};
  add_sketch(words, R"(
__global__ void example(float* a, float* b, int rows, int columns) {
  __shared__ float tile[16][16 + 1];
  int x = threadIdx.x, left = blockIdx.x * 16;
  int y = threadIdx.y, top = blockIdx.y * 16;
  if (top + y < rows && left + x < columns)
    tile[y][x] = a[(top + y) * columns + left + x];
  __syncthreads();
  if (left + y < columns && top + x < rows)
    b[(left + y) * rows + top + x] += tile[x][y];
})");
  return words;
}

}  // namespace coalesce
