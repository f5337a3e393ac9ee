#include <algorithm>

#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::Swizzle& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .space = MemorySpace::shared};
}

template <>
FixWords words_of_kind(const common::Swizzle& fix, const Places& /*places*/) {
  constexpr std::uint64_t all_banks = std::uint64_t{common::shared_banks} * common::bank_bytes;
  const std::uint64_t rows_a_key = std::max<std::uint64_t>(all_banks / (fix.row_length * fix.size), 1);
  FixWords words{
      .summary = fmt::format(
          "swizzle the array (XOR the column with the row), which takes no more memory; a row is {} of {}",
          counted(fix.row_length, "element"), counted(fix.size, "byte")),
      .steps =
          {fix.suits_tile
               ? fmt::format("array: declare {} as an aligned::swizzled_tile of the same type and "
                             "extents (from <aligned/shared_tile.hpp>), which does this to every index",
                             variable_text(fix))
               : fmt::format(
                     "index: every access to {0}, not only those at {1}, changes its column by "
                     "its row; counted in such elements, a flat index i has row i / {2} and column i % {2}",
                     shared_array_text(fix), lines_text(fix), fix.row_length)},
      .needs = "the array holds whole rows, and no pointer, cast or copy steps from one element to the next"};
  add_sketch(words, fmt::format(R"(
template <int Rows>
__device__ float& example(int row, int column) {{
  __shared__ float cells[Rows][{0}];
  return cells[row][column ^ (row / {1} * {2} % {0})];
}})",
                                fix.row_length, rows_a_key, fix.count));
  return words;
}

}  // namespace coalesce
