#pragma once

#include <limits>
#include <map>
#include <optional>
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

// The samples around one launch, summed as they come. The first holds all since the last stop, and the second
// was taken before the launch.
class PmSeries {
 public:
  void add(const PmSample& sample);

  // A GPU that drives a display reads DRAM all the time.
  LaunchCounts counts_of_launch(const monitor::Stop& times, const Device& gpu, bool has_display) const;

 private:
  std::size_t count_ = 0;
  PmSample before_;
  PmSample during_;
  double least_dram_bytes_ = std::numeric_limits<double>::infinity();
};

}  // namespace coalesce
