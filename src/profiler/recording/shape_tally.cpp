#include "recording/shape_tally.hpp"

#include <algorithm>

namespace coalesce {
namespace {

// The margin keeps the jitter of very short kernels within one level.
double ratio_of(double first, double second) {
  constexpr double margin_seconds = 10e-6;
  return (std::max(first, second) + margin_seconds) / (std::min(first, second) + margin_seconds);
}

}  // namespace

bool take_about_as_long(double first_seconds, double second_seconds) {
  constexpr double widest_ratio = 1.5;
  return ratio_of(first_seconds, second_seconds) <= widest_ratio;
}

std::uint32_t ShapeTally::nearest_level(double seconds) const {
  std::uint32_t nearest = 0;
  for (std::uint32_t level = 1; level < level_count; ++level) {
    if (ratio_of(levels.at(level).mean(), seconds) < ratio_of(levels.at(nearest).mean(), seconds))
      nearest = level;
  }
  return nearest;
}

void ShapeTally::add_time(double seconds, std::uint64_t stands_for) {
  previous_level = latest_level;
  latest_level = nearest_level(seconds);
  const bool is_unlike = level_count == 0 || !take_about_as_long(levels.at(latest_level).mean(), seconds);
  if (is_unlike && level_count < most_levels) latest_level = level_count++;
  Level& level = levels.at(latest_level);
  ++level.timed;
  level.launches += stands_for;
  level.seconds += seconds * static_cast<double>(stands_for);
}

std::vector<LaunchGroup> ShapeTally::groups() const {
  const auto group = [&](std::uint64_t count, std::uint64_t timed, double seconds) {
    return LaunchGroup{grid,   block,   count,         timed,        seconds,
                       family, scalars, first_ordinal, last_ordinal, has_mixed_arguments};
  };
  if (level_count == 0) return {group(launches, 0, 0)};
  std::vector<LaunchGroup> groups;
  std::uint64_t unassigned = launches;
  for (std::uint32_t i = 0; i < level_count; ++i) {
    const Level& level = levels.at(i);
    groups.push_back(group(std::min(level.launches, unassigned), level.timed, level.mean()));
    unassigned -= groups.back().launches;
  }
  // Launches after the last timed one are taken to be like it, unless it was an odd one.
  LaunchGroup& commonest = *std::ranges::max_element(groups, {}, &LaunchGroup::launches);
  (is_steady() ? groups.at(latest_level) : commonest).launches += unassigned;
  return groups;
}

}  // namespace coalesce
