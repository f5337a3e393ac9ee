#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "recording/session.hpp"

namespace coalesce {

// What the policy remembers of one kernel. Its size does not depend on the number of launches.
struct SampleHistory {
  std::uint64_t samples = 0;
  std::uint64_t next_ordinal = 0;  // the next launch that is due, whatever its shape
  std::uint64_t quiet_until = 0;   // no launch before this one is due
  double last_cost = 0;
  std::vector<std::uint64_t> shapes;
  std::optional<std::uint64_t> follow_up;  // a shape whose next launch completes the last sample
};

// Decides which launches to sample. Not thread-safe.
class SamplingPolicy {
 public:
  using Clock = double (*)();

  static constexpr double extra_time_share = 0.02;
  static constexpr std::size_t most_shapes = 16;

  explicit SamplingPolicy(const SessionSettings& settings, Clock clock = monotonic_seconds);

  void set_profiling(bool on) { profiling_ = on; }  // cudaProfilerStart and cudaProfilerStop

  // Outside the window, launches are neither counted nor sampled.
  bool in_window() const;

  bool is_due(const SampleHistory& history, std::uint64_t ordinal, std::uint64_t shape) const;

  void sampled(SampleHistory& history, std::uint64_t ordinal, std::uint64_t shape, double cost,
               bool wants_follow_up = false);

  // A due launch could not be sampled: try again later, and less often each time.
  static void put_off(SampleHistory& history, std::uint64_t ordinal);
  static void give_up(SampleHistory& history);

 private:
  SessionSettings settings_;
  Clock clock_;
  double started_;
  double extra_cost_ = 0;
  bool profiling_;
};

}  // namespace coalesce
