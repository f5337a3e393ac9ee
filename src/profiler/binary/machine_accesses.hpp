#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string_view>

#include "binary/code_image.hpp"
#include "recording/access_kinds.hpp"

namespace coalesce {

// How many instructions move each number of bytes per lane.
using WidthCounts = std::map<unsigned, unsigned>;

// The loads and stores of some code in one memory space. Generic ones count as global.
struct AccessWidths {
  WidthCounts loads;
  WidthCounts stores;

  bool operator==(const AccessWidths&) const = default;
};

// Whether the instruction encoding is one that the tests have held against nvdisasm.
bool can_decode(Architecture architecture);

// Adds the accesses in a cubin's .text section.
void count_machine_accesses(std::string_view text, AccessWidths& widths,
                            MemorySpace space = MemorySpace::global);

// The instructions that spill or refill a register, as ptxas lists them in a function's info section.
constexpr std::string_view info_section_prefix = ".nv.info.";
std::set<std::uint64_t> spill_offsets(std::string_view info);

}  // namespace coalesce
