#include "collect/policy/sampling_policy.hpp"

#include <algorithm>
#include <limits>

#include "recording/collections.hpp"

namespace coalesce {

SamplingPolicy::SamplingPolicy(const SessionSettings& settings, Clock clock)
    : settings_(settings), clock_(clock), started_(clock()), profiling_(settings.profile_from_start) {}

bool SamplingPolicy::in_window() const {
  // As in Nsight Compute, cudaProfilerStop counts even when profiling began at the start.
  if (!profiling_) return false;
  if (settings_.window_opens == 0 && !settings_.window_closes) return true;
  const double now = clock_();
  return now >= settings_.window_opens && (!settings_.window_closes || now < *settings_.window_closes);
}

bool SamplingPolicy::is_due(const SampleHistory& history, std::uint64_t ordinal, std::uint64_t shape) const {
  if (ordinal < settings_.launch_skip || ordinal < history.quiet_until) return false;
  if (history.follow_up == shape) return true;
  if (settings_.launch_count) return history.samples < *settings_.launch_count;
  if (history.samples == 0) return true;
  const bool is_new_shape =
      history.shapes.size() < most_shapes && std::ranges::count(history.shapes, shape) == 0;
  if (!is_new_shape && ordinal < history.next_ordinal) return false;
  return extra_cost_ + history.last_cost <= extra_time_share * (clock_() - started_);
}

void SamplingPolicy::sampled(SampleHistory& history, std::uint64_t ordinal, std::uint64_t shape, double cost,
                             bool wants_follow_up) {
  constexpr std::uint64_t growth = 4;
  if (history.follow_up == shape) {
    history.follow_up.reset();
    history.last_cost += cost;
    if (history.samples > 1) extra_cost_ += cost;
    return;
  }
  if (wants_follow_up) history.follow_up = shape;
  if (history.samples > 0) extra_cost_ += cost;
  ++history.samples;
  history.last_cost = cost;
  history.next_ordinal = (ordinal + 1) * growth;
  if (history.shapes.size() < most_shapes) add_unique(history.shapes, shape);
}

void SamplingPolicy::put_off(SampleHistory& history, std::uint64_t ordinal) {
  history.quiet_until = std::max(history.quiet_until, 2 * ordinal + 1);
}

void SamplingPolicy::give_up(SampleHistory& history) {
  history.quiet_until = std::numeric_limits<std::uint64_t>::max();
}

}  // namespace coalesce
