#pragma once

#include <span>

#include "analysis/results/results.hpp"

namespace coalesce {

// The edits that the checker can make and that might serve one kernel's findings, whatever the analysis has
// chosen. A prediction can be wrong, the chosen edit can be refused, and a refusal costs no build.
std::vector<Advice> guesses_for(std::span<const Finding> findings);

// Other blocks, and more threads for a launch that has few. These can save time where no sector is wasted, so
// they need no finding.
std::vector<Advice> launch_guesses_for(const KernelResult& result, const Recording& recording);

// For a kernel that uses managed memory. The sample itself brings the pages to the GPU, so the profile can
// miss their faults.
std::optional<Advice> prefetch_guess_for(const Kernel& kernel);

}  // namespace coalesce
