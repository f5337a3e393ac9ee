#pragma once

#include "cli/options.hpp"

namespace coalesce {

// Returns the exit status.
int execute(const Options& options);

}  // namespace coalesce
