#pragma once

#include <string>
#include <vector>

#include "analysis/results/diff.hpp"

// A run or a comparison in a few sentences, the most telling first.
namespace coalesce {

std::vector<std::string> summary_of(const RunResult& run);
std::vector<std::string> summary_of(const RunDiff& diff);

// Why the findings without advice get none. At most `top` harmful edits are named.
std::vector<std::string> unadvised_texts(const RunResult& run, std::size_t top);

}  // namespace coalesce
