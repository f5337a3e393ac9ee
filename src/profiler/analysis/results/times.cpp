#include "analysis/results/times.hpp"

#include <algorithm>
#include <limits>

#include "analysis/results/like_launches.hpp"
#include "recording/launch_times.hpp"
#include "recording/unseen_kernels.hpp"

namespace coalesce {
namespace {

double threads_in(const LaunchGroup& group) {
  return static_cast<double>(group.grid.volume()) * static_cast<double>(group.block.volume()) *
         static_cast<double>(group.launches);
}

double seconds_in(const LaunchGroup& group) { return group.seconds * static_cast<double>(group.launches); }

// A launch is no slower than it was when patched.
double most_seconds_in(const Kernel& kernel, std::size_t group) {
  for (const AccessProfile& profile : kernel.profiles) {
    if (profile.launch.group == group && profile.patched_seconds > 0)
      return profile.patched_seconds * static_cast<double>(kernel.groups[group].launches);
  }
  return std::numeric_limits<double>::infinity();
}

void add_time_of_groups(const Kernel& kernel, KernelResult& result) {
  constexpr double most_extrapolated = 0.25;
  Bounds all;
  double launches = 0, sampled_launches = 0;
  double timed_threads = 0, untimed_threads = 0, sampled_seconds = 0, untimed_sampled_threads = 0;
  for (std::uint32_t i = 0; i < kernel.groups.size(); ++i) {
    const LaunchGroup& group = kernel.groups[i];
    (group.timed > 0 ? timed_threads : untimed_threads) += threads_in(group);
    all.least += seconds_in(group);
    all.most += group.timed > 0 ? seconds_in(group) : most_seconds_in(kernel, i);
    const double sampled = share_like_a_sample(kernel, i);
    launches += static_cast<double>(group.launches);
    sampled_launches += sampled * static_cast<double>(group.launches);
    sampled_seconds += sampled * seconds_in(group);
    if (group.timed == 0) untimed_sampled_threads += sampled * threads_in(group);
  }
  result.sampled_launch_share = sampled_launches / std::max(launches, 1.0);
  if (all.least == 0 || untimed_threads > most_extrapolated * timed_threads) {
    if (!kernel.waits) result.untimed_seconds = all;
    return;
  }
  const double per_thread = all.least / std::max(timed_threads, 1.0);
  const double total = std::min(all.most, all.least + per_thread * untimed_threads);
  result.seconds = total / static_cast<double>(std::max<std::uint64_t>(kernel.launches, 1));
  result.sampled_time_share = std::min(1.0, (sampled_seconds + per_thread * untimed_sampled_threads) / total);
}

// Recordings from before launches were timed by events have only their samples' times.
void add_time_of_samples(const Kernel& kernel, KernelResult& result) {
  double seconds = 0, timed = 0;
  for (const CounterSample& sample : kernel.counters) {
    if (sample.seconds > 0) ++timed;
    seconds += sample.seconds;
  }
  if (seconds > 0) result.seconds = seconds / timed;
}

struct DramUse {
  double bytes = 0;
  double peak_bytes = 0;
};

void add_dram_share(const Recording& recording, const Kernel& kernel, KernelResult& result) {
  DramUse measured, estimated;
  const auto add = [&](DramUse& use, const Launch& launch, double bytes, double seconds) {
    const double launches = launches_behind(kernel, launch);
    use.bytes += launches * bytes;
    use.peak_bytes += launches * seconds * recording.devices.at(launch.device).peak_dram_bytes_per_second;
  };
  for (const CounterSample& sample : kernel.counters) {
    if (sample.has_dram) add(measured, sample.launch, static_cast<double>(sample.dram_bytes), sample.seconds);
  }
  for (const AccessProfile& profile : kernel.profiles) {
    if (!profile.native) continue;
    if (profile.native->counts && profile.native->counts->dram_bytes) {
      add(measured, profile.launch, *profile.native->counts->dram_bytes, profile.native->seconds);
      continue;
    }
    const Footprint footprint = profile.footprint.value_or(Footprint{});
    const std::uint64_t bytes = footprint.read_burst_bytes + footprint.written_bytes;
    // Less may all have been in L2 already.
    if (bytes > recording.devices.at(profile.launch.device).l2_bytes && !profile.launch.may_page_fault)
      add(estimated, profile.launch, static_cast<double>(bytes), profile.native->seconds);
  }
  if (measured.peak_bytes > 0 && measured.peak_bytes >= estimated.peak_bytes) {
    result.dram_share = measured.bytes / measured.peak_bytes;
  } else if (estimated.peak_bytes > 0 && estimated.bytes <= estimated.peak_bytes) {
    result.dram_share = estimated.bytes / estimated.peak_bytes;
    result.dram_is_estimate = true;
  }
}

}  // namespace

void add_time(const Recording& recording, const Kernel& kernel, KernelResult& result) {
  (kernel.groups.empty() ? add_time_of_samples : add_time_of_groups)(kernel, result);
  add_dram_share(recording, kernel, result);
}

double total_seconds(const KernelResult& kernel) {
  return kernel.seconds.value_or(0) * static_cast<double>(kernel.launches);
}

void add_shares(const Recording& recording, RunResult& run) {
  constexpr double tolerated_error = 0.05;
  Bounds total{recording.unselected_seconds, recording.unselected_seconds};
  for (const KernelResult& kernel : run.kernels) {
    const Bounds seconds =
        kernel.seconds ? Bounds{total_seconds(kernel), total_seconds(kernel)} : kernel.untimed_seconds;
    total = {total.least + seconds.least, total.most + seconds.most};
  }
  if (total.least == 0) return;
  run.shares_are_bounds =
      total.most > (1 + tolerated_error) * total.least || may_lack_kernels(recording.notes);
  for (KernelResult& kernel : run.kernels) {
    if (!kernel.seconds) continue;
    kernel.time_share = total_seconds(kernel) / total.least;
    kernel.share_is_bound = run.shares_are_bounds;
    if (kernel.sampled_time_share)
      run.sampled_time_share =
          run.sampled_time_share.value_or(0) + *kernel.time_share * *kernel.sampled_time_share;
  }
  if (run.shares_are_bounds) run.notes.push_back(remark(RemarkKind::shares_are_bounds));
  if (run.sampled_time_share > 0.0)
    run.notes.push_back(remark(RemarkKind::sampled_time, 100 * *run.sampled_time_share));
  if (std::ranges::any_of(run.kernels, &KernelResult::dram_is_estimate))
    run.notes.push_back(remark(RemarkKind::dram_estimated));
}

}  // namespace coalesce
