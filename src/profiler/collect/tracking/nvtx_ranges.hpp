#pragma once

#include <string>

namespace coalesce {

// Asks NVTX to report the program's ranges. The argument is what NVTX passes to an injected library.
bool follow_nvtx_ranges(void* get_export_table);

// Of the calling thread; empty if there is none.
std::string innermost_nvtx_range();

}  // namespace coalesce
