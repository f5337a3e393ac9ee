#pragma once

#include "collect/cupti/metric_config.hpp"
#include "recording/counter_sample.hpp"

namespace coalesce {

// Counting accesses needs patched code, which cannot be timed, so the two take a pass each.
enum class Passes { accesses, timing, both };

// Only `both` has a second pass, on any chip. Throws CuptiError.
MetricConfig schedule_metrics(const std::string& chip, Passes passes);

CounterSample sample_from(std::map<std::string_view, double> value, Passes passes);

}  // namespace coalesce
