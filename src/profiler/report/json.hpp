#pragma once

#include <string>

#include "analysis/diff.hpp"

namespace coalesce {

// The results, followed by the recording that they came from.
std::string to_json(const RunResult& run, const Recording& recording);

std::string to_json(const RunDiff& diff);

}  // namespace coalesce
