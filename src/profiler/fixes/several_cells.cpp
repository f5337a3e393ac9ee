#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SeveralCells& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .joins_threads = true};
}

template <>
FixWords words_of_kind(const common::SeveralCells& fix, const Places& places) {
  const OldLaunch old = places.launch.value_or(OldLaunch{});
  const bool is_flat = old.grid.y * old.block.y == 1;
  // Neighbours in a row share their sectors, which only narrow cells can afford.
  const bool is_along_x = places.has_narrow_cells;
  const std::string indices =
      is_along_x ? fmt::format("{} * x + k{}", fix.count, is_flat ? "" : " in the same row")
      : is_flat  ? fmt::format("(blockIdx.x * {} + k) * blockDim.x + threadIdx.x", fix.count)
                 : fmt::format("x in the row {} * y + k", fix.count);
  FixWords words{
      .summary = fmt::format("let each thread work on {} elements{}", fix.count,
                             is_along_x ? " that lie side by side"
                             : is_flat  ? ""
                                        : ", one below the other"),
      .steps =
          {fmt::format(
               "body: move the work for one element, with its checks of the bounds, into a __device__ "
               "function that takes its index ({})",
               thread_indices_text(places)),
           fmt::format("loop: call it for k from 0 to {}, under #pragma unroll, at the index {}; this takes "
                       "the place of any loop over the grid",
                       fix.count - 1, indices),
           "pointers: mark those that overlap no other as __restrict__, and the inputs as const, so that the "
           "elements can share loads, and wait for them together"},
      .needs = "no thread needs what another writes in the same launch"};
  if (places.reads_window)
    words.steps.emplace_back(
        "edges: where all of a thread's windows lie inside the data, call a second copy of the function that "
        "neither "
        "checks, clamps nor wraps an index, and whose window has a constant size, so that its loops unroll");
  words.steps.push_back(
      is_flat
          ? fmt::format("launch: divide the number of blocks by {}, rounding up", fix.count)
          : fmt::format("launch: use blocks of 32 x 8 threads, each of which covers {} columns and {} rows",
                        is_along_x ? 32 * fix.count : 32, is_along_x ? 8 : 8 * fix.count));
  return words;
}

}  // namespace coalesce
