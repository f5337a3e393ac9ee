#pragma once

#include <map>
#include <string_view>

#include "binary/architecture.hpp"

namespace coalesce {

// How many instructions move each number of bytes per lane.
using WidthCounts = std::map<unsigned, unsigned>;

// The global and generic loads and stores of some code.
struct AccessWidths {
  WidthCounts loads;
  WidthCounts stores;

  bool operator==(const AccessWidths&) const = default;
};

// Whether the instruction encoding is one that the tests have held against nvdisasm.
bool can_decode(Architecture architecture);

// Adds the accesses in a cubin's .text section.
void count_machine_accesses(std::string_view text, AccessWidths& widths);

}  // namespace coalesce
