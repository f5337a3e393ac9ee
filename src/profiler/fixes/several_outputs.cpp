#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SeveralOutputs& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .joins_threads = true};
}

template <>
FixWords words_of_kind(const common::SeveralOutputs& fix, const Places& places) {
  const Dim3 block = places.launch.value_or(OldLaunch{}).block;
  const std::uint32_t rows = block.y / std::max(fix.count, 1U);
  return {
      .summary =
          fmt::format("let each thread compute {} rows of the tile, so that each value that it reads serves "
                      "them all; if this is a plain matrix product, cuBLAS does better still",
                      fix.count),
      .steps = {fmt::format("launch: use blocks of {} x {} threads, with the same tiles and the same grid",
                            block.x, rows),
                fmt::format(
                    "index: a thread now has the rows threadIdx.y + {} * r of the tile, for r from 0 to {}; "
                    "use the tile's size in place of blockDim.y, and fill the tiles and store the results "
                    "in loops over r",
                    rows, fix.count - 1),
                fmt::format(
                    "loop: keep an array of {} sums, and at {} add to each in an innermost, unrolled loop "
                    "over r",
                    fix.count, lines_text(fix))},
      .price = {"more registers for each thread"}};
}

}  // namespace coalesce
