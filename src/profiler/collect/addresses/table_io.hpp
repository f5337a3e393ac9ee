#pragma once

#include <span>
#include <vector>

#include "collect/addresses/access_table.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

// Above this many warps, a launch is sampled by block.
constexpr std::uint64_t most_counted_warps = 1U << 17U;

// Chooses the blocks to count, and the warps whose addresses to keep.
table::Header plan_table(const Launch& launch, bool all_blocks);

std::uint64_t counted_warps(const Launch& launch, const table::Header& header);

// In the order of their addresses, which become offsets from `function_start`.
std::vector<Instruction> read_table(const table::Table& table, std::uint64_t function_start);

}  // namespace coalesce
