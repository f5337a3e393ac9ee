#include "analysis/gain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace coalesce {
namespace {

// Fitted to the calibration set of bench/profiler/pairs.cu on an H200. Cycles are per multiprocessor.
constexpr double fixed_seconds = 1.3e-6;    // in every measured duration
constexpr double cycles_per_packet = 1.86;  // from L1 to L2: a request, or a sector that it writes
constexpr double l2_bytes_per_cycle = 24;
constexpr double cycles_per_block = 160;  // to start it
constexpr double dram_latency_seconds = 0.8e-6;
constexpr double resident_warps = 64;
constexpr double overlap_exponent = 4;  // limits overlap, but not perfectly
constexpr double model_tolerance = 1.3;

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

double cache_seconds(const Device& device, const Demand& demand) {
  const double packets = demand.writes.write_packets + demand.loads.distinct_lines;
  const double cycles = std::max({packets * cycles_per_packet, demand.loads.lines + demand.writes.lines,
                                  demand.loads.distinct_sectors * sector_bytes / l2_bytes_per_cycle});
  return cycles / (device.multiprocessors * device.clock_hz);
}

double thread_seconds(const Device& device, const Launch& launch, bool waits_for_dram) {
  const double blocks = static_cast<double>(launch.grid.value_or(Dim3{}).volume()) / device.multiprocessors;
  const double waves = blocks * static_cast<double>(launch.warps_per_block()) / resident_warps;
  return std::max(blocks * cycles_per_block / device.clock_hz,
                  waits_for_dram ? waves * dram_latency_seconds : 0);
}

const char* why_no_gain(const Limits& after, double dram_share) {
  const double slowest =
      std::max({after.dram, after.caches, after.threads, after.compute, after.unexplained});
  if (slowest == after.compute) return "this kernel is limited by its arithmetic";
  if (dram_share >= limiting_dram_share) return "this kernel already runs at the memory's full bandwidth";
  if (slowest < fixed_seconds) return "this kernel is too short for its accesses to matter";
  if (slowest == after.threads) return "each thread does too little to keep the memory busy";
  if (slowest == after.unexplained) return "something other than these accesses limits this kernel";
  return "the same bytes would still have to move";
}

}  // namespace

Gain predict_gain(const Device& device, const CounterSample& measured, const Demand& before,
                  const Demand& after) {
  if (measured.launch.may_page_fault)
    return {.words = "unknown: with managed or host memory, the time may be page faults"};
  if (measured.seconds <= 0 || device.peak_dram_bytes_per_second <= 0 || device.clock_hz <= 0 ||
      device.multiprocessors == 0) {
    return {.words = "unknown: the launch was not timed"};
  }
  const double seconds = std::max(measured.seconds - fixed_seconds, 0.1 * measured.seconds);
  const double bandwidth = reachable_dram_share * device.peak_dram_bytes_per_second;
  const auto dram_bytes = static_cast<double>(measured.dram_bytes);
  double busiest = 0;
  for (const auto& [unit, percent] : measured.busy) busiest = std::max(busiest, percent / 100);

  const bool waits_for_dram = dram_bytes > 0.5 * before.loads.bytes && before.loads.bytes > 0;
  Limits now{dram_bytes / bandwidth, cache_seconds(device, before),
             thread_seconds(device, measured.launch, waits_for_dram), busiest * seconds};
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
  then.caches = std::max(cache_discount * cache_seconds(device, after), cache_seconds(device, merged));
  // Scattered bursts slow DRAM, and large structs overflow L1. Either slowness goes with its traffic.
  if (std::max(now.dram, now.caches) >= seconds / 2) {
    then.unexplained *= now.dram > now.caches ? then.dram / now.dram : then.caches / now.caches;
  }
  then.threads *= after.thread_share;
  then.compute *= after.thread_share;

  // Where the model falls short of the measured time now, it will afterwards too; that is no gain.
  const double against_model = (now.combined() + fixed_seconds) / (then.combined() + fixed_seconds);
  const double against_measured = measured.seconds / (then.combined() + measured.seconds - seconds);
  const double speed_up = std::max(1.0, std::min(against_model, against_measured));
  Gain gain{.speed_up = speed_up};
  if (speed_up >= worthwhile_speed_up) {
    gain.words = fmt::format("about {:.{}f}x faster", speed_up, speed_up < 3 ? 1 : 0);
  } else {
    const double dram_share = dram_bytes / (measured.seconds * device.peak_dram_bytes_per_second);
    gain.words =
        fmt::format("{} expected: {}", speed_up < 1.05 ? "none" : "little", why_no_gain(then, dram_share));
  }
  return gain;
}

}  // namespace coalesce
