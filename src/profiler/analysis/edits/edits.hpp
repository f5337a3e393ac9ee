#pragma once

#include "analysis/causes/faults.hpp"

namespace coalesce {

// Chooses a fix for each fault by trying it on the whole run, and fills in the findings and the edits.
// The kernels must have their shares of the time, and their final order.
void plan_edits(const std::vector<Evidence>& launches, const std::vector<Fault>& faults, RunResult& run);

}  // namespace coalesce
