#pragma once

#include <span>

#include "analysis/results/results.hpp"

namespace coalesce {

// The edits that the checker can make and that might serve one kernel's findings, whatever the analysis has
// chosen. A prediction can be wrong, the chosen edit can be refused, and a refusal costs no build.
std::vector<Advice> guesses_for(std::span<const Finding> findings);

// Other shapes of block, for a launch that splits its warps over rows or leaves SMs partly idle. That can
// cost time with no wasted sector, so it needs no finding.
std::vector<Advice> block_guesses_for(const Kernel& kernel, const std::vector<Device>& devices);

}  // namespace coalesce
