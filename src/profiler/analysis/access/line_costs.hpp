#pragma once

#include <vector>

#include "recording/recording.hpp"

namespace coalesce {

// The warp instructions that one line is estimated to run in a whole launch.
struct LineCost {
  SourceLocation source;
  double instructions = 0;
  double specials = 0;
  double doubles = 0;
  double lookups = 0;
  double share = 0;  // of the launch's instructions
};

// The costliest first. Code runs as often as the counted accesses beside it, and the rest as often as it
// takes to reach the counted instructions. Empty without the kernel's code, or if the two
// cannot be reconciled.
std::vector<LineCost> line_costs_of(const Kernel& kernel, const AccessProfile& profile);

}  // namespace coalesce
