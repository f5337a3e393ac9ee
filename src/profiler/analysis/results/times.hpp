#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

// Fills in the time per launch, how much of it the samples speak for, and the share of DRAM's bandwidth.
void add_time(const Recording& recording, const Kernel& kernel, KernelResult& result);

// Over all of its launches; 0 if it has no time.
double total_seconds(const KernelResult& kernel);

// Fills in each kernel's share of all kernel time, and says what that total lacks.
void add_shares(const Recording& recording, RunResult& run);

}  // namespace coalesce
