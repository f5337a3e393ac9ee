#include "analysis/gain/gain.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/gain/limits.hpp"
#include "analysis/results/figures.hpp"

namespace coalesce {
namespace {

constexpr double notable_change_of_speed = 0.05;

// Where the limits explain less of the measured time, the rest may be anything.
constexpr double least_explained_share = 0.5;

// Warps that were stopped, at a point that no counter shows, did only part of their work. This much of the
// time is then enough to take the rest to be more of the same.
constexpr double least_share_of_stopped_warps = 0.1;

// Below this share of the time, the limits are no proof that a fix gains nothing, and none is to blame.
constexpr double convincing_share = 0.6;

// Below this share, the model has missed what the kernel waits for, and can put no bound on a gain.
constexpr double least_bounding_share = 0.25;

// The model of a launch, brought into line with the time that it took.
struct Explanation {
  double busy_seconds = 0;  // without what every launch takes
  Workload work;
  Limits modelled;  // some may exceed that time
  Limits limits;    // none does

  double explained_share() const { return std::min(1.0, limits.combined() / busy_seconds); }
  Explanation without_the_unexplained() const {
    return {std::min(busy_seconds, limits.combined()), work, modelled, limits};
  }
};

Explanation within(double busy_seconds, const common::GpuTraits& gpu, const Workload& work) {
  Explanation found{busy_seconds, work, limits_of(gpu, work)};
  found.limits = found.modelled;
  for (double& seconds : found.limits.seconds) seconds = std::min(seconds, busy_seconds);
  return found;
}

Explanation explain(const ReplayedLaunch& launch, const Measurement& measured) {
  const common::GpuTraits& gpu = measured.gpu;
  constexpr double least_busy_share = 0.1;
  const double busy =
      std::max(measured.seconds - gpu.timing.fixed_seconds, least_busy_share * measured.seconds);
  Workload work = workload_now(launch, measured, busy);
  // L1 merges some writes, which shows as a kernel that is faster than its packets allow.
  const Limits unmerged = limits_of(gpu, work);
  work.write_packets *= busy / std::max({busy, unmerged[Limit::l1], unmerged[Limit::l2]});
  return within(busy, gpu, work);
}

// A limit that the model overstates now, it will overstate afterwards too.
Limits limits_when_fixed(const common::GpuTraits& gpu, const Explanation& now, const Workload& fixed) {
  Limits limits = limits_of(gpu, fixed);
  for (std::size_t i = 0; i < limit_count; ++i) {
    const double modelled = now.modelled.seconds.at(i);
    // Unless the fix removes most of L2's work, and with it what L1 could have merged.
    constexpr double most_work_kept = 0.7;
    const bool is_new =
        static_cast<Limit>(i) == Limit::l2 && limits.seconds.at(i) < most_work_kept * modelled;
    if (modelled > now.busy_seconds && !is_new) limits.seconds.at(i) *= now.busy_seconds / modelled;
  }
  return limits;
}

// If `kept` of the time that the limits do not explain remains.
double speed_up_with(const common::GpuTraits& gpu, const Explanation& now, const Limits& fixed, double kept) {
  const double unexplained = now.limits.unexplained_in(now.busy_seconds);
  const double after = fixed.combined(kept * unexplained) + gpu.timing.fixed_seconds;
  const double against_model = (now.limits.combined(unexplained) + gpu.timing.fixed_seconds) / after;
  // The limits can come to more than the launch took, and that difference is no gain.
  const double against_measured = (now.busy_seconds + gpu.timing.fixed_seconds) / after;
  if (against_model < 1 - notable_change_of_speed) return against_model;
  // A few percent are within the model's error, and would add up to advice in a costly kernel.
  return against_measured < 1 + notable_change_of_speed ? 1 : against_measured;
}

// Time that the limits do not explain can only lower this. So can idle multiprocessors, which need not be
// waiting for a longer block: the GPU may have been taken away.
double speed_up_by_limits(const common::GpuTraits& gpu, const Explanation& now, Workload fixed) {
  const auto speed_up_from = [&](const Explanation& before) {
    return speed_up_with(gpu, before.without_the_unexplained(), limits_when_fixed(gpu, before, fixed), 0);
  };
  const double as_measured = speed_up_from(now);
  Workload even = now.work;
  even.imbalance = fixed.imbalance = 1;
  return std::min(as_measured, speed_up_from(within(now.busy_seconds, gpu, even)));
}

double occupancy_percent(const common::GpuTraits& gpu, const Workload& work) {
  return 100 * resident_warps(gpu, work) / (gpu.multiprocessors * gpu.resident_warps);
}

bool has_few_blocks(const common::GpuTraits& gpu, const Workload& work) {
  constexpr double least_filled_share = 0.75;
  return work.blocks < least_filled_share * gpu.multiprocessors;
}

Remark too_few_blocks(const common::GpuTraits& gpu, const Workload& work) {
  if (work.blocks * work.block_threads == 1) return remark(RemarkKind::one_thread);
  return remark(work.blocks == 1 ? RemarkKind::one_block : RemarkKind::few_blocks, work.blocks,
                gpu.multiprocessors);
}

// Nothing unless the figures show one. What it says of DRAM agrees with the table's share of the peak.
Remark name_limit(const Measurement& measured, const Workload& work, Limits limits, double busy_seconds) {
  const common::GpuTraits& gpu = measured.gpu;
  if (limits[limits.tightest()] < 2 * gpu.timing.fixed_seconds && busy_seconds < 4 * gpu.timing.fixed_seconds)
    return remark(RemarkKind::too_short);
  const double seconds_at_peak = limits[Limit::dram] * gpu.timing.reachable_dram_share;
  const double dram_share = measured.dram_share.value_or(seconds_at_peak / measured.seconds);
  if (seconds_at_peak >= limiting_dram_share * limits[limits.tightest()] && dram_share >= convincing_share)
    return remark(dram_share >= limiting_dram_share ? RemarkKind::bandwidth_bound : RemarkKind::dram_bound);
  limits[Limit::dram] = 0;
  const Limit tightest = limits.tightest();
  constexpr double least_limiting_share = 0.5;
  if (limits[tightest] < least_limiting_share * busy_seconds)
    return has_few_blocks(gpu, work) ? too_few_blocks(gpu, work) : Remark{};
  if (tightest == Limit::l2) return remark(RemarkKind::l2_bound);
  if (tightest == Limit::atomics) return remark(RemarkKind::atomics_bound);
  if (has_few_blocks(gpu, work)) return too_few_blocks(gpu, work);
  if (tightest == Limit::l1) return remark(RemarkKind::l1_bound);
  if (tightest == Limit::arithmetic) return remark(RemarkKind::arithmetic_bound);
  constexpr double usual_block_threads = 256;
  if (tightest == Limit::block_starts && work.block_threads >= usual_block_threads)
    return remark(RemarkKind::too_little_per_thread);
  if (tightest == Limit::block_starts) return remark(RemarkKind::blocks_start_slowly, work.blocks);
  constexpr double ample_occupancy = 60;
  const double occupancy = occupancy_percent(gpu, work);
  if (occupancy < ample_occupancy) return remark(RemarkKind::few_warps, occupancy);
  constexpr double many_requests = 50;  // of one warp
  return remark(work.requests() > many_requests * work.warps() ? RemarkKind::waits_for_loads
                                                               : RemarkKind::too_little_per_thread);
}

Gain::Verdict verdict_on(double speed_up) {
  if (speed_up >= worthwhile_speed_up) return Gain::Verdict::faster;
  if (speed_up >= 1 + notable_change_of_speed) return Gain::Verdict::little;
  return speed_up < 1 ? Gain::Verdict::slower : Gain::Verdict::none;
}

// If the limits that a fix lowers do not overlap with the rest of the time at all.
double most_speed_up(const Explanation& now, const Limits& fixed) {
  constexpr double least_kept_share = 0.1;
  double saved = 0;
  for (std::size_t i = 0; i < limit_count; ++i)
    saved = std::max(saved, now.limits.seconds.at(i) - fixed.seconds.at(i));
  return 1 / std::max(1 - saved / now.busy_seconds, least_kept_share);
}

// By a good part of that limit, and of what the model does explain.
bool lowers_a_limit(const Explanation& now, const Limits& fixed) {
  constexpr double most_kept = 0.75, least_share = 0.1;
  for (std::size_t i = 0; i < limit_count; ++i) {
    const double seconds = now.limits.seconds.at(i);
    if (seconds >= least_share * now.limits.combined() && fixed.seconds.at(i) <= most_kept * seconds)
      return true;
  }
  return false;
}

// A sample of some of the blocks does not show whether a first launch has pages to make.
bool knows_host_memory(const AccessProfile& profile) {
  return profile.host_memory && (profile.launch.ordinal > 0 || scale_to_launch(profile) == 1.0);
}

// A little managed memory cannot hold up a long launch, however slowly it moves.
bool may_page_fault(const Evidence& launch, double seconds) {
  constexpr double longest_start = 5e-3, fewest_bytes_a_second = 0.1e9;
  std::map<std::uint64_t, std::uint64_t> managed;
  if (knows_host_memory(launch.profile)) {
    if (std::ranges::any_of(launch.groups, [&](const AccessGroup& group) { return launch.is_pinned(group); }))
      return true;
    for (const HostMemory& each : *launch.profile.host_memory) {
      if (!each.is_pinned) managed[each.base] = each.bytes;
    }
    if (managed.empty()) return false;
  } else {
    for (const AccessGroup& group : launch.groups) {
      const Allocation whole = group.instructions.front()->allocation.value_or(Allocation{0, UINT32_MAX});
      if (group.pointee.is_managed) managed[whole.base] = whole.bytes;
    }
    if (managed.empty()) return launch.profile.launch.may_page_fault;
  }
  double most_seconds = longest_start;
  for (const auto& [base, bytes] : managed)
    most_seconds += static_cast<double>(bytes) / fewest_bytes_a_second;
  return seconds < 2 * most_seconds;
}

// Of the bytes in shared memory: those that are copied there from global memory, over those that are read.
double staged_over_read(const AccessProfile& profile) {
  double copied = 0, read = 0;
  for (const Instruction& access : profile.instructions[MemorySpace::shared]) {
    const auto bytes = static_cast<double>(access.traffic.value_or(Traffic{}).bytes);
    if (access.kind != AccessKind::store)
      read += bytes;
    else if (std::ranges::count(profile.global(), access.source, &Instruction::source) > 0)
      copied += bytes;
  }
  return read > 0 && profile.why_stopped.empty() ? copied / read : 0;
}

// A multiprocessor that waits for a page looks idle, which is no sign of uneven work.
double own_seconds(const Measurement& measured, Workload work) {
  work.imbalance = 1;
  return limits_of(measured.gpu, work).combined() + measured.gpu.timing.fixed_seconds;
}

}  // namespace

Gain with_speed_up(Gain gain, double speed_up, double all_seconds) {
  gain.verdict = verdict_on(speed_up);
  gain.speed_up = speed_up;
  gain.seconds_saved = all_seconds * (1 - 1 / speed_up);
  if (gain.verdict == Gain::Verdict::faster) gain.why = {};
  return gain;
}

Gain predict_gain(const ReplayedLaunch& launch) {
  if (!launch.fix.is_edit) return {.why = remark(RemarkKind::no_edit)};
  const auto measured = measurement_of(launch.seen.recording, launch.seen.kernel, launch.seen.profile);
  const bool was_run = !launch.seen.kernel.counters.empty() || !launch.seen.kernel.groups.empty();
  if (!measured) return {.why = remark(was_run ? RemarkKind::not_timed : RemarkKind::needs_counters)};
  if (launch.seen.profile.launched_children) return {.why = remark(RemarkKind::has_children)};
  const common::GpuTraits& gpu = measured->gpu;
  const Explanation now = explain(launch, *measured);
  if (may_page_fault(launch.seen, measured->seconds) &&
      own_seconds(*measured, now.work) < convincing_share * measured->seconds)
    return {.why = remark(RemarkKind::may_page_fault)};
  const Workload fixed = workload_when_fixed(launch, *measured, now.work);
  const Limits limits = limits_when_fixed(gpu, now, fixed);

  const double all_seconds = measured->seconds * launch.seen.launches;
  Gain gain{.why = name_limit(*measured, fixed, limits, now.busy_seconds),
            .is_estimate = !measured->dram_bytes};
  if (!gain.why) gain.why = remark(RemarkKind::no_single_limit);
  if (launch.fix.hides_time) return with_speed_up(gain, speed_up_with(gpu, now, limits, 0), all_seconds);
  const double by_limits = speed_up_by_limits(gpu, now, fixed);
  const bool denies_gain = by_limits < worthwhile_speed_up;
  const double least_to_promise =
      scale_to_launch(launch.seen.profile) ? least_explained_share : least_share_of_stopped_warps;
  if (now.explained_share() >= (denies_gain ? convincing_share : least_to_promise))
    return with_speed_up(gain, by_limits, all_seconds);

  gain.why = remark(RemarkKind::time_unexplained, 100 * (1 - now.explained_share()));
  if (denies_gain && now.explained_share() < least_bounding_share && lowers_a_limit(now, limits)) return gain;
  // Whatever the unexplained time is, more multiprocessors share it.
  const double kept = std::min(1.0, busy_multiprocessors(gpu, now.work) / busy_multiprocessors(gpu, fixed));
  const double least = std::min(by_limits, speed_up_with(gpu, now, limits, kept));
  const double most =
      denies_gain && by_limits >= 1 ? std::max(by_limits, most_speed_up(now, limits)) : by_limits;
  if (least < most || least < worthwhile_speed_up) gain.range = {least, most};
  return least < worthwhile_speed_up && most >= worthwhile_speed_up ? gain
                                                                    : with_speed_up(gain, least, all_seconds);
}

std::optional<Gain> gain_without_stalls(const Evidence& launch) {
  const auto measured = measurement_of(launch.recording, launch.kernel, launch.profile);
  if (!measured) return std::nullopt;
  if (!may_page_fault(launch, measured->seconds)) return std::nullopt;
  const double speed_up = measured->seconds / own_seconds(*measured, explain({launch}, *measured).work);
  return with_speed_up({.is_estimate = !measured->instructions}, std::max(speed_up, 1.0),
                       measured->seconds * launch.launches);
}

Gain over_shapes(Gain lead, const std::vector<ShapeGain>& shapes) {
  double before = 0, after = 0, seconds_saved = 0;
  for (const auto& [share, gain] : shapes) {
    if (!gain->speed_up || gain->range) return lead;
    before += share;
    after += share / *gain->speed_up;
    seconds_saved += gain->seconds_saved.value_or(0);
  }
  if (shapes.size() < 2 || after <= 0) return lead;
  const Gain::Verdict verdict = verdict_on(before / after);
  // A verdict other than "faster" comes with the limit behind it.
  const auto alike = std::ranges::find_if(shapes, [](const ShapeGain& each) { return bool(each.gain->why); });
  if (verdict == Gain::Verdict::faster)
    lead.why = {};
  else if (!lead.why && alike != shapes.end())
    lead.why = alike->gain->why;
  lead.verdict = verdict;
  lead.speed_up = before / after;
  lead.seconds_saved = seconds_saved;
  return lead;
}

bool leaves_gpu_idle(const Remark& limit) {
  return limit.kind == RemarkKind::one_thread || limit.kind == RemarkKind::one_block ||
         limit.kind == RemarkKind::few_blocks;
}

Remark limit_of(const ReplayedLaunch& launch) {
  const auto measured = measurement_of(launch.seen.recording, launch.seen.kernel, launch.seen.profile);
  if (!measured) return {};
  const common::GpuTraits& gpu = measured->gpu;
  const Explanation now = explain(launch, *measured);
  if (may_page_fault(launch.seen, measured->seconds) &&
      own_seconds(*measured, now.work) < convincing_share * measured->seconds)
    return remark(RemarkKind::may_page_fault);
  constexpr double least_overstaging = 4;
  if (const double ratio = staged_over_read(launch.seen.profile); ratio >= least_overstaging)
    return remark(RemarkKind::stages_unread_data, ratio);
  const Remark limit = name_limit(*measured, now.work, now.limits, now.busy_seconds);
  return limit ? limit : remark(RemarkKind::limit_unknown, occupancy_percent(gpu, now.work));
}

}  // namespace coalesce
