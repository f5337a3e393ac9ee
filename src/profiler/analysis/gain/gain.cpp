#include "analysis/gain/gain.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/gain/measurement.hpp"
#include "analysis/results/figures.hpp"

namespace coalesce {
namespace {

constexpr double overlap_exponent = 4;  // limits overlap, but not perfectly
constexpr double model_tolerance = 1.3;

// What a whole launch asks of the GPU.
struct Demand {
  Cost loads;
  Cost writes;  // stores and atomics
};

Demand demand_of(const ReplayedLaunch& launch, Cost ReplayedGroup::* side) {
  const double scale = scale_to_launch(launch.profile).value_or(1);
  Cost writes = launch.total(AccessKind::store, side);
  writes += launch.total(AccessKind::atomic, side);
  return {launch.total(AccessKind::load, side) * scale, writes * scale};
}

// The seconds that each resource would take alone.
struct Limits {
  double dram = 0;
  double caches = 0;
  double threads = 0;
  double compute = 0;
  double unexplained = 0;

  double combined() const {
    double sum = 0;
    for (const double seconds : {dram, caches, threads, compute, unexplained})
      sum += std::pow(seconds, overlap_exponent);
    return std::pow(sum, 1 / overlap_exponent);
  }
};

double cache_seconds(const common::GpuTraits& gpu, const Demand& demand) {
  const double packets = demand.writes.write_packets + demand.loads.distinct_lines;
  const double cycles =
      std::max({packets * gpu.timing.cycles_per_packet, demand.loads.lines + demand.writes.lines,
                demand.loads.distinct_sectors * sector_bytes / gpu.timing.l2_bytes_per_cycle});
  return cycles / (gpu.multiprocessors * gpu.clock_hz);
}

double thread_seconds(const common::GpuTraits& gpu, const Launch& launch, bool waits_for_dram) {
  const double blocks = static_cast<double>(launch.grid.value_or(Dim3{}).volume()) / gpu.multiprocessors;
  const double waves = blocks * static_cast<double>(launch.warps_per_block()) / gpu.resident_warps;
  return std::max(blocks * gpu.timing.cycles_per_block / gpu.clock_hz,
                  waits_for_dram ? waves * gpu.timing.dram_latency_seconds : 0);
}

// Data that fits in half of L2 is taken to be there already.
double dram_bytes_from_footprint(const common::GpuTraits& gpu, const AccessProfile& profile,
                                 const Demand& demand) {
  const double bytes =
      profile.footprint
          ? static_cast<double>(profile.footprint->read_burst_bytes + profile.footprint->written_bytes)
          : demand.loads.dram_bytes + demand.writes.dram_bytes;
  return bytes > static_cast<double>(gpu.l2_bytes) / 2 ? bytes : 0;
}

RemarkKind why_no_gain(const common::GpuTraits& gpu, const Limits& after, double dram_share) {
  const double slowest =
      std::max({after.dram, after.caches, after.threads, after.compute, after.unexplained});
  if (slowest == after.compute) return RemarkKind::arithmetic_bound;
  if (dram_share >= limiting_dram_share) return RemarkKind::bandwidth_bound;
  if (slowest < gpu.timing.fixed_seconds) return RemarkKind::too_short;
  if (slowest == after.threads) return RemarkKind::too_little_per_thread;
  if (slowest == after.unexplained) return RemarkKind::other_limit;
  return RemarkKind::same_bytes;
}

}  // namespace

Gain predict_gain(const ReplayedLaunch& launch) {
  const auto found = measurement_of(launch.recording, launch.kernel, launch.profile);
  const bool was_run = !launch.kernel.counters.empty() || !launch.kernel.groups.empty();
  if (!found) return {.why = remark(was_run ? RemarkKind::not_timed : RemarkKind::needs_counters)};
  if (launch.profile.launch.may_page_fault) return {.why = remark(RemarkKind::may_page_fault)};
  const Measurement& measured = *found;
  const common::GpuTraits& gpu = measured.gpu;
  const Demand before = demand_of(launch, &ReplayedGroup::before);
  const Demand after = demand_of(launch, &ReplayedGroup::after);
  const double seconds = std::max(measured.seconds - gpu.timing.fixed_seconds, 0.1 * measured.seconds);
  const double bandwidth = gpu.timing.reachable_dram_share * gpu.peak_dram_bytes_per_second;
  const double dram_bytes = measured.dram_bytes.value_or(
      std::min(seconds * bandwidth, dram_bytes_from_footprint(gpu, launch.profile, before)));

  const bool waits_for_dram = dram_bytes > 0.5 * before.loads.bytes && before.loads.bytes > 0;
  Limits now{dram_bytes / bandwidth, cache_seconds(gpu, before),
             thread_seconds(gpu, launch.profile.launch, waits_for_dram),
             measured.compute_seconds.value_or(0) * seconds / measured.seconds};
  // L1 merges some writes and serves some reads, which shows as a kernel faster than its packets allow.
  const double cache_discount = std::min(1.0, seconds / std::max(now.caches, 1e-12));
  const double explained = std::pow(model_tolerance * now.combined(), overlap_exponent);
  now.unexplained =
      std::pow(std::max(0.0, std::pow(seconds, overlap_exponent) - explained), 1 / overlap_exponent);

  Limits then = now;
  // Traffic that the accesses do not account for, such as local memory's, stays.
  const double unaccounted =
      std::max(0.0, dram_bytes - model_tolerance * (before.loads.dram_bytes + before.writes.dram_bytes));
  then.dram =
      std::min(dram_bytes, after.loads.dram_bytes + after.writes.dram_bytes + unaccounted) / bandwidth;

  Demand merged = after;
  merged.writes.write_packets = after.writes.distinct_sectors + after.writes.distinct_lines;
  then.caches = std::max(cache_discount * cache_seconds(gpu, after), cache_seconds(gpu, merged));
  // Scattered bursts slow DRAM, and large structs overflow L1. Either slowness goes with its traffic.
  if (std::max(now.dram, now.caches) >= seconds / 2) {
    then.unexplained *= now.dram > now.caches ? then.dram / now.dram : then.caches / now.caches;
  }
  then.threads *= launch.thread_factor;
  then.compute *= launch.thread_factor;

  // Where the model falls short of the measured time now, it will afterwards too; that is no gain.
  const double against_model =
      (now.combined() + gpu.timing.fixed_seconds) / (then.combined() + gpu.timing.fixed_seconds);
  const double against_measured = measured.seconds / (then.combined() + measured.seconds - seconds);
  const double speed_up = std::max(1.0, std::min(against_model, against_measured));
  const Launch& sampled = launch.profile.launch;
  const auto launches = static_cast<double>(sampled.group ? launch.kernel.groups.at(*sampled.group).launches
                                                          : launch.kernel.launches);
  const double saved = measured.seconds * (1 - 1 / speed_up) * launches;
  if (speed_up >= worthwhile_speed_up)
    return {Gain::Verdict::faster, {}, speed_up, saved, !measured.dram_bytes};
  const double dram_share = dram_bytes / (measured.seconds * gpu.peak_dram_bytes_per_second);
  return {speed_up < 1.05 ? Gain::Verdict::none : Gain::Verdict::little,
          remark(why_no_gain(gpu, then, dram_share)), speed_up, saved, !measured.dram_bytes};
}

}  // namespace coalesce
