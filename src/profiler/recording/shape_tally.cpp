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

std::uint32_t ShapeTally::nearest_level(double seconds) const {
  std::uint32_t nearest = 0;
  for (std::uint32_t level = 1; level < level_count; ++level) {
    if (ratio_of(levels.at(level).mean(), seconds) < ratio_of(levels.at(nearest).mean(), seconds))
      nearest = level;
  }
  return nearest;
}

void ShapeTally::add_time(double seconds, std::uint64_t stands_for) {
  constexpr double widest_ratio = 1.5;
  latest_level = nearest_level(seconds);
  const bool is_unlike = level_count == 0 || ratio_of(levels.at(latest_level).mean(), seconds) > widest_ratio;
  if (is_unlike && level_count < most_levels) latest_level = level_count++;
  Level& level = levels.at(latest_level);
  ++level.timed;
  level.launches += stands_for;
  level.seconds += seconds * static_cast<double>(stands_for);
}

std::vector<LaunchGroup> ShapeTally::groups() const {
  if (level_count == 0) return {{grid, block, launches}};
  std::vector<LaunchGroup> groups;
  std::uint64_t unassigned = launches;
  for (std::uint32_t i = 0; i < level_count; ++i) {
    const Level& level = levels.at(i);
    groups.push_back({grid, block, std::min(level.launches, unassigned), level.timed, level.mean()});
    unassigned -= groups.back().launches;
  }
  // Launches after the last timed one are taken to be like it.
  groups.at(latest_level).launches += unassigned;
  return groups;
}

}  // namespace coalesce
