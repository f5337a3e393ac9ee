#pragma once

#include <vector>

#include "collect/addresses/access_table.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

// In the order of their addresses, which become offsets from `function_start`.
BySpace<std::vector<Instruction>> read_table(const table::Table& table, std::uint64_t function_start);

// Of the whole launch, which has `scale` times the blocks that ran.
Footprint footprint_of(const table::Table& table, double scale);

}  // namespace coalesce
