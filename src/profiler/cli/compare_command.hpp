#pragma once

#include "cli/options.hpp"

namespace coalesce {

// Returns the exit status.
int run_compare(const Options& options);

}  // namespace coalesce
