#include "collect/policy/sampling_policy.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace coalesce {
namespace {

// Shares of the kernel time so far. A new shape is sampled once it takes more than a negligible share.
// Further arguments or durations need a notable one, and other buffers that take as long need a large one.
constexpr double negligible_share = 0.002;
constexpr double notable_share = 0.02;
constexpr double large_share = 0.1;

constexpr double trifling_seconds = 10e-6;
constexpr std::uint64_t most_samples_of_a_shape = 8;
// If this many samples with different arguments agree, the analysis lets them speak for others.
constexpr std::uint64_t samples_of_a_family = 3;
// Launches that are slow because other streams overlap them are never slow when they are sampled.
constexpr std::uint64_t most_misses = 4;

// A sample that was timed on a later launch may have seen other data than that launch, so it counts half.
constexpr std::uint8_t full_look = 2;

std::uint64_t threads_of(const ShapeHistory& shape) {
  return shape.tally->grid.volume() * shape.tally->block.volume();
}

double seconds_of_all(const ShapeHistory& shape) {
  return shape.latest_seconds() * static_cast<double>(shape.tally->launches);
}

}  // namespace

SamplingPolicy::SamplingPolicy(const SessionSettings& settings, Clock clock)
    : settings_(settings), clock_(clock), started_(clock()), profiling_(settings.profile_from_start) {}

bool SamplingPolicy::in_window() const {
  // As in Nsight Compute, cudaProfilerStop counts even when profiling began at the start.
  if (!profiling_) return false;
  if (settings_.window_opens == 0 && !settings_.window_closes) return true;
  const double now = clock_();
  return now >= settings_.window_opens && (!settings_.window_closes || now < *settings_.window_closes);
}

// Of a level that no sample has seen and that this launch is probably in: the latest, or one whose turn it
// is.
double SamplingPolicy::share_of_unseen_level(const ShapeHistory& shape) const {
  const ShapeTally& tally = *shape.tally;
  for (std::uint32_t i = 0; i < tally.level_count; ++i) {
    const ShapeHistory::Level& level = shape.levels.at(i);
    // One odd timing is noise.
    if (level.looks >= full_look || tally.levels.at(i).timed < 2) continue;
    const bool is_latest = i == tally.latest_level;
    const bool is_its_turn =
        level.period > 1 ? (tally.launches - 1 - level.last_timed) % level.period == 0 : is_latest;
    const double share = share_of(tally.levels.at(i).seconds);
    if ((is_its_turn || (is_latest && tally.is_steady())) &&
        share >= (level.looks == 0 ? notable_share : large_share))
      return share;
  }
  return 0;
}

// The share of the time that launches like this one take, unless a sample has seen such a launch.
double SamplingPolicy::share_unseen(const KernelHistory& kernel, const ShapeHistory& shape) const {
  if (shape.samples > 0)
    return shape.samples < most_samples_of_a_shape && shape.family->misses < most_misses
               ? share_of_unseen_level(shape)
               : 0;
  const double share = share_of(seconds_of_all(shape));
  // Other buffers are probably accessed alike, unless they take another time.
  if (const auto sampled = shape.scalars->sampled_seconds)
    return share >= (take_about_as_long(*sampled, shape.latest_seconds()) ? large_share : notable_share)
               ? share
               : 0;
  if (shape.family->samples >= samples_of_a_family) return share >= notable_share ? share : 0;
  if (shape.family->seconds > 0) return std::max(share, share_of(shape.family->seconds));
  if (kernel.seconds_per_thread == 0) return notable_share;
  return share_of(kernel.seconds_per_thread * static_cast<double>(threads_of(shape)));
}

bool SamplingPolicy::is_due(const KernelHistory& kernel, const ShapeHistory& shape) const {
  if (settings_.launch_count) return kernel.samples < *settings_.launch_count;
  if (kernel.samples == 0) {
    if (trifles_ < least_trifles || cost_of_trifles_ < most_seconds_on_trifles ||
        threads_of(shape) > largest_trifle_)
      return true;
    return shape.tally->level_count > 0 && share_unseen(kernel, shape) >= notable_share;
  }
  if (shape.tally->launches < shape.quiet_until) return false;
  const double share = share_unseen(kernel, shape);
  if (share < negligible_share) return false;
  // Where launches keep growing, the last ones are the run. Each such launch doubles its time, so they are
  // few.
  if (shape.tally->launches == 1 && share >= 1 && share * total_seconds_ >= kernel.last_cost / 2) return true;
  // Half of the allowance is kept for the shapes that matter most. Arguments that are merely new get less.
  const bool only_arguments_are_new = shape.family->samples > 0 && shape.tally->launches == 1;
  return can_afford(kernel, (share >= notable_share ? 1 : 0.5) * (only_arguments_are_new ? 0.5 : 1));
}

// Data can change a launch's addresses without changing its arguments or its duration.
bool SamplingPolicy::is_check_due(const KernelHistory& kernel, const ShapeHistory& shape) const {
  constexpr std::uint64_t growth = 8;
  constexpr double most_seconds_for_a_check = 0.1, least_time_for_its_cost = 4;
  const std::uint64_t launches = shape.tally->launches, last = shape.launches_when_sampled;
  if (settings_.launch_count || shape.family->samples == 0 ||
      launches < std::max(2 * last + shape.checks, shape.quiet_until) ||
      kernel.last_cost > most_seconds_for_a_check)
    return false;
  // Nothing says yet whether new arguments matter, so they may have half of the allowance.
  const bool is_new = launches == 1;
  const bool has_run_long = shape.latest_seconds() * static_cast<double>(launches - last) >=
                            least_time_for_its_cost * kernel.last_cost;
  // Each check comes one launch later than the last, so that it does not keep meeting one of two that
  // alternate.
  const bool has_run_often = launches >= growth * last + shape.checks;
  if (!is_new && (share_of(seconds_of_all(shape)) < notable_share || !(has_run_long || has_run_often)))
    return false;
  const double allowance = free_check_seconds + check_time_share * (clock_() - started_);
  return cost_of_checks_ < (is_new ? allowance / 2 : allowance);
}

bool SamplingPolicy::is_follow_up_due(const KernelHistory& kernel, const ShapeHistory& shape) const {
  constexpr std::uint64_t launches_to_settle = 2;
  constexpr double seconds_for_counters_to_start = 0.5;
  if (shape.follow_up == FollowUp::none || share_of(seconds_of_all(shape)) < large_share) return false;
  if (shape.follow_up == FollowUp::if_costly) return true;
  if (shape.follow_up == FollowUp::once_counters_run &&
      clock_() < shape.time_when_sampled + seconds_for_counters_to_start)
    return false;
  return shape.tally->launches > shape.launches_when_sampled + launches_to_settle && can_afford(kernel, 0.5);
}

bool SamplingPolicy::would_be_check(const KernelHistory& kernel, const ShapeHistory& shape) const {
  return !settings_.launch_count && kernel.samples > 0 && !is_due(kernel, shape);
}

bool SamplingPolicy::can_afford(const KernelHistory& kernel, double share_of_allowance) const {
  const double allowance = free_seconds + extra_time_share * (clock_() - started_);
  return extra_cost_ + kernel.last_cost <= share_of_allowance * allowance;
}

Plan SamplingPolicy::plan(const KernelHistory& kernel, const ShapeHistory& shape,
                          std::uint64_t ordinal) const {
  const bool lacks_time = kernel.is_timed_first && shape.family->longest_seconds == 0;
  if (!settings_.only_times && ordinal >= settings_.launch_skip && ordinal >= kernel.quiet_until &&
      !lacks_time) {
    if (is_due(kernel, shape)) return Plan::sample;
    if (is_follow_up_due(kernel, shape)) return Plan::follow_up;
    if (is_check_due(kernel, shape)) return Plan::sample;
  }
  return shape.tally->launches > shape.next_timed ? Plan::time : Plan::leave;
}

// Timing a launch costs some microseconds, so short kernels are timed ever more rarely. A process's first
// launches are all timed, and the next ones thinned slowly, or a rare slow launch would be missed.
std::uint64_t SamplingPolicy::timing_begins(ShapeHistory& shape) {
  constexpr double seconds_between_timings = 4e-3;
  constexpr std::uint64_t growth = 8, growth_of_process = 512;
  const std::uint64_t launches = shape.tally->launches;
  const auto in_that_time =
      static_cast<std::uint64_t>(seconds_between_timings / (shape.latest_seconds() + 2e-6));
  const std::uint64_t longest_gap =
      2 * std::min({launches / growth, launches_timed_for_ / growth_of_process, in_that_time});
  // An even gap could fall in step with the program, and see only one of two alternating launches.
  jitter_ = jitter_ * 1664525U + 1013904223U;
  shape.next_timed = launches + (jitter_ >> 8U) % (longest_gap + 1);
  const std::uint64_t stands_for = launches - std::min(launches, shape.launches_timed_for);
  shape.launches_timed_for = launches;
  launches_timed_for_ += stands_for;
  return std::max<std::uint64_t>(stands_for, 1);
}

void SamplingPolicy::timed(KernelHistory& kernel, ShapeHistory& shape, std::uint64_t ordinal_in_shape,
                           double seconds, std::uint64_t stands_for) {
  shape.tally->add_time(seconds, stands_for);
  ShapeHistory::Level& level = shape.levels.at(shape.tally->latest_level);
  const auto [earlier, later] = std::minmax(level.last_timed, ordinal_in_shape);
  if (shape.tally->levels.at(shape.tally->latest_level).timed > 1)
    level.period = std::gcd(level.period, later - earlier);
  level.last_timed = later;
  shape.family->seconds += seconds * static_cast<double>(stands_for);
  shape.family->longest_seconds = std::max(shape.family->longest_seconds, seconds);
  kernel.seconds_per_thread = seconds / static_cast<double>(std::max<std::uint64_t>(threads_of(shape), 1));
  total_seconds_ += seconds * static_cast<double>(stands_for);
}

void SamplingPolicy::sampled(KernelHistory& kernel, ShapeHistory& shape, Plan plan, bool is_check,
                             const SampleResult& result, double cost) {
  constexpr std::uint64_t launches_between_samples = 8;
  // The launch was chosen and not drawn, so its time stands for no other.
  if (result.seconds > 0) {
    timed(kernel, shape, shape.tally->launches - 1, result.seconds, 1);
    ++shape.launches_timed_for;
  }
  shape.follow_up =
      is_check && result.follow_up != FollowUp::once_counters_run ? FollowUp::none : result.follow_up;
  shape.launches_when_sampled = shape.tally->launches;
  shape.time_when_sampled = clock_();
  if (kernel.samples > (plan == Plan::follow_up ? 1 : 0)) (is_check ? cost_of_checks_ : extra_cost_) += cost;
  std::uint8_t& looks = shape.levels.at(shape.tally->latest_level).looks;
  if (plan == Plan::follow_up) {
    if (result.seconds > 0 && looks < full_look) ++looks;
    return;
  }
  if (!is_check && shape.samples > 0 && looks == full_look) ++shape.family->misses;
  if (result.seconds > 0) looks = full_look;
  if (result.seconds == 0) shape.quiet_until = 2 * shape.tally->launches + launches_between_samples;
  if (kernel.samples == 0 && result.seconds > 0 && result.seconds < trifling_seconds) {
    ++trifles_;
    cost_of_trifles_ += cost;
    largest_trifle_ = std::max(largest_trifle_, threads_of(shape));
  }
  ++kernel.samples;
  ++shape.family->samples;
  shape.scalars->sampled_seconds = result.seconds;
  ++(is_check && shape.samples > 0 ? shape.checks : shape.samples);
  kernel.last_cost = cost;
}

void SamplingPolicy::put_off(KernelHistory& kernel, std::uint64_t ordinal) {
  kernel.quiet_until = std::max(kernel.quiet_until, 2 * ordinal + 1);
}

void SamplingPolicy::give_up(KernelHistory& kernel) {
  kernel.quiet_until = std::numeric_limits<std::uint64_t>::max();
}

}  // namespace coalesce
