#include "recording/launch_times.hpp"

#include <algorithm>

namespace coalesce {

std::optional<double> seconds_of(const Kernel& kernel, const AccessProfile& profile) {
  if (profile.native) return profile.native->seconds;
  for (const CounterSample& sample : kernel.counters) {
    if (sample.seconds > 0 && sample.launch.grid == profile.launch.grid &&
        sample.launch.block == profile.launch.block)
      return sample.seconds;
  }
  if (!profile.launch.group) return std::nullopt;
  const LaunchGroup& group = kernel.groups.at(*profile.launch.group);
  return group.timed > 0 ? std::optional(group.seconds) : std::nullopt;
}

double launches_behind(const Kernel& kernel, const Launch& sampled) {
  const auto is_alike = [&](const auto& sample) { return sample.launch.group == sampled.group; };
  // A model's profile restates a counter sample, so only one of the two lists is counted.
  const auto samples = std::max({std::ranges::count_if(kernel.counters, is_alike),
                                 std::ranges::count_if(kernel.profiles, is_alike), std::ptrdiff_t{1}});
  const std::uint64_t launches = sampled.group ? kernel.groups.at(*sampled.group).launches : kernel.launches;
  return static_cast<double>(std::max<std::uint64_t>(launches, 1)) / static_cast<double>(samples);
}

}  // namespace coalesce
