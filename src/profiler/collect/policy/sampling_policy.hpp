#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "recording/session.hpp"
#include "recording/shape_tally.hpp"

namespace coalesce {

// An engine may want one more launch of a shape, for what the sampled launch could not give.
// `once_settled` is like `if_costly`, but waits until the program has had the caches to itself again.
// `once_counters_run` waits until they have had time to start beside the program.
enum class FollowUp { none, if_costly, once_settled, once_counters_run };

// What the policy remembers of a kernel, and of one of its shapes. Neither grows with the launches.
struct KernelHistory {
  std::uint64_t launches = 0;
  std::uint64_t samples = 0;
  std::uint64_t quiet_until = 0;  // no launch before this one is sampled
  bool is_timed_first = false;    // nor is one whose family has no time yet
  double last_cost = 0;
  double seconds_per_thread = 0;
};

// The launches that have one grid and block, whatever their arguments.
struct FamilyHistory {
  std::uint64_t samples = 0;
  std::uint64_t misses = 0;  // samples that were meant for an unseen duration, and met a known one
  double seconds = 0;
  double longest_seconds = 0;  // of one launch
};

// Those of a family's launches that have one kind of scalars, whatever their buffers.
struct ScalarsHistory {
  std::optional<double> sampled_seconds;  // of the latest sample
};

// And those among them that have one set of buffers.
struct ShapeHistory {
  // Of the launches that take about as long as each other.
  struct Level {
    std::uint8_t looks = 0;  // how well they have been seen
    std::uint64_t last_timed = 0;
    std::uint64_t period = 0;  // that divides every distance between the timed ones
  };

  std::uint32_t id = 0;  // the journal's
  ShapeTally* tally = nullptr;
  FamilyHistory* family = nullptr;
  ScalarsHistory* scalars = nullptr;
  std::uint64_t launches_timed_for = 0;  // earlier timings stand for this many
  std::uint64_t next_timed = 0;
  std::uint64_t samples = 0;  // that did not merely check an earlier one
  std::uint64_t checks = 0;
  std::uint64_t quiet_until = 0;
  FollowUp follow_up = FollowUp::none;
  std::uint64_t launches_when_sampled = 0;
  double time_when_sampled = 0;
  std::array<Level, ShapeTally::most_levels> levels{};

  double latest_seconds() const {
    return tally->level_count > 0 ? tally->levels.at(tally->latest_level).mean() : 0;
  }
};

enum class Plan { leave, time, sample, follow_up };

struct SampleResult {
  double seconds = 0;  // of a native launch, if there was one
  FollowUp follow_up = FollowUp::none;
};

// Decides which launches to time and which to sample, so that sampling follows the time. Not thread-safe.
class SamplingPolicy {
 public:
  using Clock = double (*)();

  // Samples after a kernel's first may take this long, and this share of the elapsed time on top.
  static constexpr double free_seconds = 1;
  static constexpr double extra_time_share = 0.05;
  // Once this much has gone on kernels too short to matter, others as small must first show that they do. A
  // GPU that is busy with other processes makes every sample slow, so that takes a number of kernels too.
  static constexpr std::uint64_t least_trifles = 32;
  static constexpr double most_seconds_on_trifles = 2.4;
  // A check samples a launch that is probably like an earlier sample. Checks have an allowance of their own.
  static constexpr double free_check_seconds = 0.02;
  static constexpr double check_time_share = 0.01;

  explicit SamplingPolicy(const SessionSettings& settings, Clock clock = monotonic_seconds);

  void set_profiling(bool on) { profiling_ = on; }  // cudaProfilerStart and cudaProfilerStop

  // Outside the window, launches are neither counted nor sampled.
  bool in_window() const;

  // For a launch that has been counted. `ordinal` is among the kernel's launches.
  Plan plan(const KernelHistory& kernel, const ShapeHistory& shape, std::uint64_t ordinal) const;

  // Whether a sample of this shape's next launch would be a check.
  bool would_be_check(const KernelHistory& kernel, const ShapeHistory& shape) const;

  // Returns how many launches the timing will stand for.
  std::uint64_t timing_begins(ShapeHistory& shape);
  void timed(KernelHistory& kernel, ShapeHistory& shape, std::uint64_t ordinal_in_shape, double seconds,
             std::uint64_t stands_for);

  // `cost` is the time that the sample added to the run.
  void sampled(KernelHistory& kernel, ShapeHistory& shape, Plan plan, bool is_check,
               const SampleResult& result, double cost);

  // A due launch could not be sampled: try again later, and less often each time.
  static void put_off(KernelHistory& kernel, std::uint64_t ordinal);
  static void give_up(KernelHistory& kernel);

 private:
  bool is_due(const KernelHistory& kernel, const ShapeHistory& shape) const;
  bool is_follow_up_due(const KernelHistory& kernel, const ShapeHistory& shape) const;
  bool is_check_due(const KernelHistory& kernel, const ShapeHistory& shape) const;
  bool can_afford(const KernelHistory& kernel, double share_of_allowance) const;
  double share_unseen(const KernelHistory& kernel, const ShapeHistory& shape) const;
  double share_of_unseen_level(const ShapeHistory& shape) const;
  double share_of(double seconds) const { return seconds / (total_seconds_ + 1e-9); }

  SessionSettings settings_;
  Clock clock_;
  double started_;
  double total_seconds_ = 0;
  double extra_cost_ = 0;
  double cost_of_checks_ = 0;
  std::uint64_t launches_timed_for_ = 0;  // of all kernels
  double cost_of_trifles_ = 0;
  std::uint64_t trifles_ = 0;
  std::uint64_t largest_trifle_ = 0;  // in threads
  std::uint32_t jitter_ = 0;
  bool profiling_;
};

}  // namespace coalesce
