#pragma once

#include <set>

#include "analysis/results/results.hpp"

namespace coalesce {

// What a kernel touches, to tell which other kernels a change of layout reaches.
struct DataUse {
  std::set<std::string> types;
  std::set<std::uint64_t> allocations;
};

struct KernelFindings {
  std::vector<Finding> findings;
  DataUse used;
  double unexplained_share = 0;  // of the sectors: waste that the sample requests did not show
};

KernelFindings find_causes(const Recording& recording, const Kernel& kernel, const AccessProfile& profile);

}  // namespace coalesce
