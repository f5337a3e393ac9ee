#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

// By which a saving counts. Among edits that gain alike, the smallest and surest is to come first.
double weight_of(const Advice& advice);

// Puts the most valuable first, and folds those that are not worth an entry beside the others.
void rank_edits(RunResult& run);

}  // namespace coalesce
