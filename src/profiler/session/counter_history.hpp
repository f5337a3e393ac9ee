#pragma once

#include "recording/recording.hpp"

// Asking the driver whether the counters are free takes about half as long as all the rest of a short run's
// profiling, so it is skipped while the answer is as good as known.
namespace coalesce {

// They worked a few minutes ago, and no other profiler can be seen running.
bool counters_surely_work();

void remember_whether_counters_worked(const Recording& recording);

}  // namespace coalesce
