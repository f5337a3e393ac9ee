#pragma once

#include <string>

#include "analysis/gate.hpp"

namespace coalesce {

// GitHub's Markdown, for a pull request. No list is longer than `top`.
std::string to_markdown(const RunResult& run, const Gates& gates, std::size_t top);
std::string to_markdown(const RunDiff& diff, const Gates& gates, std::size_t top);

}  // namespace coalesce
