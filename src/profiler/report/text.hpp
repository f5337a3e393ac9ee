#pragma once

#include <string>

#include "analysis/diff.hpp"

namespace coalesce {

std::string to_text(const RunResult& run);
std::string to_text(const RunDiff& diff);

}  // namespace coalesce
