// The blocks that the report weighs, and that `fix` times.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>

#include "analysis/causes/diagnosis.hpp"

namespace coalesce {

inline constexpr std::uint32_t usual_block_threads = 256;

inline bool has_one_row(const Launch& launch) {
  return launch.grid.value_or(Dim3{}).y == 1 && launch.block.y == 1;
}

inline common::WidenBlock block_of(std::uint32_t threads, const Launch& launch) {
  if (has_one_row(launch)) return {{{}, threads, 1}};
  return {{{}, warp_size, threads / warp_size}};
}

// The likeliest first: the largest usual block that leaves each SM two of them, and then a very different
// one.
inline std::vector<common::WidenBlock> blocks_to_try(const Launch& launch, std::uint64_t multiprocessors) {
  constexpr std::uint32_t small = usual_block_threads / 4, middling = usual_block_threads / 2;
  const auto threads = static_cast<std::uint32_t>(std::bit_floor(
      std::clamp<std::uint64_t>(threads_of(launch) / multiprocessors / 2, warp_size, usual_block_threads)));
  const common::WidenBlock first = block_of(threads, launch),
                           second = block_of(threads > small ? small : middling, launch);
  if (!has_one_row(launch)) {
    std::vector all{first, threads == usual_block_threads ? common::WidenBlock{{{}, middling, 2}} : second};
    // Fewer rows of the same width leave each warp its threads.
    const std::uint32_t rows = warp_size / std::gcd(launch.block.x, std::uint32_t{warp_size});
    if (rows > 1 && launch.block.volume() > usual_block_threads && launch.block.y > rows &&
        launch.block.y % rows == 0)
      all.push_back({{{}, launch.block.x, rows}});
    return all;
  }
  // With too few warps for the schedulers, part-filled ones cost nothing, and their lanes wait less for each
  // other.
  constexpr std::uint64_t schedulers_of_an_sm = 4;
  const std::uint64_t lanes = threads_of(launch) / multiprocessors / schedulers_of_an_sm;
  if (lanes < warp_size / 4)
    return {first, block_of(static_cast<std::uint32_t>(std::bit_ceil(lanes + 1)), launch)};
  return {first, second};
}

}  // namespace coalesce
