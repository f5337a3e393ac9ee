#pragma once

#include "analysis/causes/findings.hpp"

namespace coalesce {

// Tells each change of layout which other kernels it reaches. The two lists are in the same order.
void add_shared_data(std::vector<KernelResult>& kernels, const std::vector<KernelFindings>& found);

}  // namespace coalesce
