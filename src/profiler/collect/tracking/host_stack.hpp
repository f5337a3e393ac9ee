#pragma once

#include <vector>

#include "recording/journal.hpp"

namespace coalesce {

// The program's frames that led to this call, innermost first, without the driver's and the collector's.
// They show which file holds the kernel, its stub's debug information, and the user's calling line.
std::vector<HostFrame> host_stack();

bool is_called_from_cupti();

}  // namespace coalesce
