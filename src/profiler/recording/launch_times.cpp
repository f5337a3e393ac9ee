#include "recording/launch_times.hpp"

#include <algorithm>

namespace coalesce {
namespace {

// Of the stretch of the run that the group's launches span.
double share_nearest_to(std::uint64_t ordinal, const std::vector<std::uint64_t>& all,
                        const LaunchGroup& group) {
  if (all.empty()) return 1;
  const double first = static_cast<double>(std::min(group.first_ordinal, std::ranges::min(all))) - 0.5;
  const double last = static_cast<double>(std::max(group.last_ordinal, std::ranges::max(all))) + 0.5;
  double from = first, to = last;
  for (const std::uint64_t other : all) {
    const double halfway = (static_cast<double>(other) + static_cast<double>(ordinal)) / 2;
    if (other < ordinal) from = std::max(from, halfway);
    if (other > ordinal) to = std::min(to, halfway);
  }
  return (to - from) / (last - first);
}

}  // namespace

const CounterSample* timed_counters_of(const Kernel& kernel, const AccessProfile& profile) {
  const Launch& launch = profile.launch;
  const auto found = std::ranges::find_if(kernel.counters, [&](const CounterSample& sample) {
    return sample.seconds > 0 && sample.launch.grid == launch.grid && sample.launch.block == launch.block &&
           (profile.engine != Engine::model || sample.launch.group == launch.group);
  });
  return found == kernel.counters.end() ? nullptr : &*found;
}

std::optional<double> seconds_of(const Kernel& kernel, const AccessProfile& profile) {
  if (profile.native) return profile.native->seconds;
  if (const CounterSample* sample = timed_counters_of(kernel, profile)) return sample->seconds;
  if (!profile.launch.group) return std::nullopt;
  const LaunchGroup& group = kernel.groups.at(*profile.launch.group);
  return group.timed > 0 ? std::optional(group.seconds) : std::nullopt;
}

double launches_behind(const Kernel& kernel, const Launch& sampled) {
  const auto ordinals_in = [&](const auto& samples) {
    std::vector<std::uint64_t> ordinals;
    for (const auto& sample : samples) {
      if (sample.launch.group == sampled.group) ordinals.push_back(sample.launch.ordinal);
    }
    return ordinals;
  };
  const auto of_counters = ordinals_in(kernel.counters), of_profiles = ordinals_in(kernel.profiles);
  const LaunchGroup group =
      sampled.group ? kernel.groups.at(*sampled.group) : LaunchGroup{.launches = kernel.launches};
  const auto launches = static_cast<double>(std::max<std::uint64_t>(group.launches, 1));
  // A model's profile restates a counter sample, so the two lists never add up.
  if (!group.family)
    return launches / static_cast<double>(std::max({of_counters.size(), of_profiles.size(), std::size_t{1}}));
  const bool is_a_profile = std::ranges::any_of(
      kernel.profiles, [&](const AccessProfile& each) { return &each.launch == &sampled; });
  const std::vector<std::uint64_t>& ordinals = is_a_profile ? of_profiles : of_counters;
  if (group.alternates) return launches / std::max(static_cast<double>(ordinals.size()), 1.0);
  return launches * share_nearest_to(sampled.ordinal, ordinals, group);
}

}  // namespace coalesce
