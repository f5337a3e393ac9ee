#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::PadRows& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .space = MemorySpace::shared};
}

template <>
FixWords words_of_kind(const common::PadRows& fix, const Places& /*places*/) {
  const std::uint64_t unit = fix.counts_words ? fix.size : 1;
  const char* units = fix.counts_words ? "byte" : "element";
  FixWords words{.summary = fmt::format("pad the array's rows from {} to {}", fix.row_length * unit,
                                        counted((fix.row_length + fix.count) * unit, units)),
                 .steps = {fmt::format("array: add {} to the last extent of {}; its indices stay",
                                       counted(fix.count * unit, units), variable_text(fix))},
                 .needs = std::string(indexed_in_one_way) + ", and nothing relies on its size",
                 .name = fmt::format("rows of {} longer by {}", subject_of(fix), fix.count)};
  add_sketch(words, fmt::format(R"(
__global__ void example(float* a) {{  /* a block of 32 x 32 */
  __shared__ float cells[32][32 + {}];  /* was [32][32] */
  int x = threadIdx.x, y = threadIdx.y;
  cells[y][x] = a[y * 32 + x];
  __syncthreads();
  a[y * 32 + x] += cells[x][y];
}})",
                                fix.counts_words ? fix.count * fix.size / sizeof(float) : fix.count));
  return words;
}

}  // namespace coalesce
