#pragma once

#include <string>

#include "analysis/diff.hpp"

namespace coalesce {

// RFC 4180, with a row for each kernel. What is unknown or does not occur is an empty cell.
std::string to_csv(const RunResult& run);
std::string to_csv(const RunDiff& diff);

}  // namespace coalesce
