#include "session/second_run.hpp"

#include <algorithm>

namespace coalesce {

bool lacks_times(const Recording& recording) {
  return std::ranges::any_of(recording.kernels, [](const Kernel& kernel) {
    return kernel.has_samples() && std::ranges::count(kernel.groups, 0U, &LaunchGroup::timed) > 0;
  });
}

void add_times(Recording& recording, const Recording& timed) {
  for (Kernel& kernel : recording.kernels) {
    const auto twin = std::ranges::find(timed.kernels, kernel.symbol, &Kernel::symbol);
    if (twin == timed.kernels.end()) continue;
    for (LaunchGroup& group : kernel.groups) {
      const auto alike = std::ranges::find_if(twin->groups, [&](const LaunchGroup& other) {
        return other.grid == group.grid && other.block == group.block;
      });
      if (group.timed > 0 || alike == twin->groups.end()) continue;
      group.timed = alike->timed;
      group.seconds = alike->seconds;
    }
  }
}

}  // namespace coalesce
