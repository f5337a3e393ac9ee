#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

// The summary of a kernel that one rank recorded.
RankSummary summarise(const Recording& recording, const Kernel& kernel, const std::string& rank);

// Leaves `kept_rank` alone.
void pool(RankSummary& into, const RankSummary& other);

// Replaces the kept rank's figures with those of all ranks.
void add_rank_figures(const RankSummary& summary, KernelResult& result);

}  // namespace coalesce
