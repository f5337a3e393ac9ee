#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "collect/monitor/protocol.hpp"
#include "recording/recording.hpp"

namespace coalesce {

// What the GPU did in one interval, by metric.
using PmSample = std::map<std::string_view, double>;

// The most valuable first.
std::vector<const char*> pm_metrics();
bool has_dram_metric(const std::vector<const char*>& names);

struct LaunchCounts {
  std::optional<HardwareCounts> counts;  // none if anything else used the GPU meanwhile
  bool saw_other_kernels = false;
};

// Sums the samples around one launch. The first holds all since the last stop, and the second was taken
// before the launch.
LaunchCounts counts_of_launch(std::span<const PmSample> samples, const monitor::Stop& times,
                              const Device& gpu);

}  // namespace coalesce
