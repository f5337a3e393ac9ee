#pragma once

#include "check/flow/ranges.hpp"

namespace check {

struct KernelLaunch {
  std::string kernel;  // its symbol; empty if it may be any kernel whose address is taken
  Block block;
};

// What one view shows.
void add_launches(const Program& program, std::vector<KernelLaunch>& launches);

}  // namespace check
