#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "recording/native_launch.hpp"

namespace coalesce {

// One kernel's launches of one shape, with like arguments, in one process. It lives in a mapped file, so
// counting a launch costs no system call and survives SIGKILL.
struct ShapeTally {
  // Launches that take about as long as each other. A new level often means new data, and new addresses.
  struct Level {
    std::uint64_t timed = 0;
    std::uint64_t launches = 0;  // that the timed ones stand for
    double seconds = 0;          // of all those launches

    double mean() const { return seconds / static_cast<double>(launches); }
  };
  static constexpr std::uint32_t most_levels = 6;

  std::uint32_t kernel = 0;  // the journal's id
  Dim3 grid, block;
  std::uint32_t family = 0;  // the first tally of this shape
  std::uint32_t scalars = 0;
  bool has_mixed_arguments = false;
  std::uint64_t first_ordinal = 0, last_ordinal = 0;  // among the kernel's launches
  std::uint64_t launches = 0;
  std::uint64_t threads = 0;
  std::uint32_t level_count = 0;
  std::uint32_t latest_level = 0;
  std::uint32_t previous_level = 0;
  std::array<Level, most_levels> levels{};

  // Whether the last two timings were alike, so that the next launch probably is too.
  bool is_steady() const { return latest_level == previous_level; }

  // 0 while there is none.
  std::uint32_t nearest_level(double seconds) const;

  // The timed launch stands for itself and for the untimed ones since the last.
  void add_time(double seconds, std::uint64_t stands_for);

  // One for each level, or one without a time.
  std::vector<LaunchGroup> groups() const;
};

bool take_about_as_long(double first_seconds, double second_seconds);

}  // namespace coalesce
