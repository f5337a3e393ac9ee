#pragma once

#include <functional>
#include <optional>

#include "collect/addresses/scout_orders.hpp"
#include "recording/access_profile.hpp"

// Decides which scouts to send for one launch. It needs no CUDA.
namespace coalesce {

// All scouts of one sample together end within this, unless every block was asked for.
constexpr double scout_deadline_seconds = 0.125;

// What is known before the first scout.
struct ScoutBrief {
  std::uint64_t units = 1;  // clusters, or blocks where there are none
  std::uint64_t warps_per_unit = 1;
  std::uint64_t resident_units = 1;  // that fit on the GPU at a time
  std::uint32_t multiprocessors = 1;
  bool needs_all_blocks = false;  // they wait for each other
  bool needs_earlier_blocks = false;
  bool may_wait = false;
  bool may_poll = false;
  bool can_be_answered = true;    // the host or another stream could set what it polls
  bool has_other_spaces = false;  // shared or local accesses are to be counted
  bool must_finish = false;       // no block of it may be stopped once it has begun
  bool all_blocks = false;        // the user asked for them
  bool has_watchdog = false;
  std::uint64_t kept_log_sectors = 0;
  std::uint64_t most_log_sectors = 0;
  std::vector<std::uint64_t> polls;   // the offsets of instructions with which it could wait
  std::vector<std::uint64_t> writes;  // and of its global stores and atomics
};

// One scout. Its blocks run in `parts` launches, each undone before the next.
struct ScoutPass {
  std::uint64_t end = 0;  // no later unit runs
  std::uint32_t stride_bits = 0;
  std::uint64_t parts = 1;
  double seconds = 0;  // for each part
  std::uint64_t log_sectors = 0;
  bool counts_other_spaces = false;
  std::vector<std::uint64_t> skipped_loads;  // by offset; they run at full speed, and are not counted

  table::Blocks blocks_of(std::uint64_t part) const {
    return {end * part / parts, end * (part + 1) / parts, stride_bits};
  }
  std::uint64_t units() const;
};

struct ScoutFindings {
  BySpace<std::vector<Instruction>> instructions{};
  Footprint footprint;      // of the whole launch, if nothing stopped the scout
  std::uint64_t units = 0;  // that ran
  unsigned stops = 0;       // of table::Stop
  double seconds = 0;
  bool has_overflowed = false;
  bool has_other_spaces = false;
  bool has_all_other_spaces = false;    // their counts are those of warps that ran to their end
  std::vector<std::uint64_t> finished;  // the offsets of accesses that a later scout counted to the end
  bool waits = false;                   // for something outside its own grid
};

// Of scouts that cannot be stopped, given how long the launch itself takes.
bool will_finish_in_time(const ScoutBrief& brief, double native_seconds);

ScoutFindings send_scouts(const ScoutBrief& brief, const std::function<ScoutFindings(const ScoutPass&)>& run);

}  // namespace coalesce
