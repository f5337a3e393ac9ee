#include "analysis/gain/limits.hpp"

#include <algorithm>
#include <cmath>

namespace coalesce {
namespace {

constexpr double overlap_exponent = 4;

double blocks_of_busiest(const common::GpuTraits& gpu, const Workload& work) {
  return std::ceil(work.blocks / gpu.multiprocessors);
}

// For cycles that the multiprocessors share out by blocks, so that the busiest decides.
double seconds_on_busiest(const common::GpuTraits& gpu, const Workload& work, double cycles) {
  return work.imbalance * cycles * blocks_of_busiest(gpu, work) / work.blocks / gpu.clock_hz;
}

// For cycles of L2, which serves a few multiprocessors no slower than all.
double seconds_in_l2(const common::GpuTraits& gpu, double cycles) {
  return cycles / gpu.multiprocessors / gpu.clock_hz;
}

double fetched_bytes(const Workload& work) {
  return (work.first_fetches() + work.refetches()) * sector_bytes;
}

double fill_seconds(const common::GpuTraits& gpu, const Workload& work) {
  return seconds_on_busiest(gpu, work, fetched_bytes(work) / gpu.timing.l1_fill_bytes_per_cycle);
}

// DRAM's queues take a few round trips to fill and to drain, unless there is too little to fill them.
double dram_seconds(const common::GpuTraits& gpu, const Workload& work) {
  constexpr double round_trips = 3.7, most_added_share = 0.28;
  const double streaming = work.dram_bytes / reachable_bandwidth(gpu) *
                           std::lerp(1.0, gpu.timing.scattered_dram_slowdown, work.scattered_share);
  return streaming + std::min(round_trips * gpu.timing.dram_latency_seconds, most_added_share * streaming);
}

double l1_seconds(const common::GpuTraits& gpu, const Workload& work) {
  // Local stores go through to L2 like any others.
  const double packets = work.write_packets + work.other.local_store_sectors * (1 + 1 / sectors_per_line);
  const double storing = l1_turns(gpu, work.writes) - l1_turns(gpu, work.atomics);
  const double cycles = l1_turns(gpu, work.loads) +
                        std::max(storing, packets * gpu.timing.l1_cycles_per_packet) + work.other.wavefronts +
                        work.other.local_load_sectors / sectors_per_line;
  return std::max(seconds_on_busiest(gpu, work, cycles), fill_seconds(gpu, work));
}

double l2_seconds(const common::GpuTraits& gpu, const Workload& work) {
  const common::MemoryTiming& timing = gpu.timing;
  const Cost& writes = work.writes;
  const double passing_share = work.write_packets / std::max(writes.sectors + writes.lines, 1.0);
  // Lanes that each write to a line of their own keep L2 making room, unless the data stays in it.
  const double own_line_share = writes.lines / std::max(warp_size * writes.requests, 1.0);
  const double evicting =
      std::lerp(1.0, timing.evicting_write_slowdown, own_line_share * work.dram_wait_share);
  const double requests =
      passing_share * evicting *
          (writes.sectors * timing.l2_cycles_per_written_sector +
           writes.lines * timing.l2_cycles_per_written_line) +
      work.other.local_store_sectors *
          (timing.l2_cycles_per_written_sector + timing.l2_cycles_per_written_line / sectors_per_line) +
      work.fetched_share * work.loads.distinct_lines * timing.l2_cycles_per_read_line;
  return seconds_in_l2(gpu, std::max(requests, fetched_bytes(work) / timing.l2_bytes_per_cycle));
}

// Updates queue up within a request, at their address, and at the slice of L2 that holds their line.
double atomic_seconds(const common::GpuTraits& gpu, const Workload& work) {
  constexpr double neighbouring_bytes_in_a_slice = 1024;
  const double in_requests =
      seconds_in_l2(gpu, work.atomics.bank_turns * gpu.timing.l2_cycles_per_atomic_turn);
  const double addresses = work.other.atomic_addresses;
  if (addresses == 0) return in_requests;
  const double slices = std::max(1.0, addresses * usual_atomic_bytes / neighbouring_bytes_in_a_slice);
  const double cycles =
      std::max(work.other.atomic_updates / addresses * gpu.timing.cycles_per_atomic_on_address,
               work.atomics.sectors / slices * gpu.timing.cycles_per_atomic_on_line);
  return std::max(in_requests, cycles / gpu.clock_hz);
}

double arithmetic_seconds(const common::GpuTraits& gpu, const Workload& work) {
  return seconds_on_busiest(gpu, work,
                            std::max(work.instructions / gpu.timing.instructions_per_cycle,
                                     work.special_instructions / gpu.timing.special_per_cycle));
}

// The life of a warp that never has to queue, once for each wave of blocks.
double latency_seconds(const common::GpuTraits& gpu, const Workload& work) {
  const common::MemoryTiming& timing = gpu.timing;
  const double miss = std::lerp(timing.l2_latency_seconds, timing.dram_latency_seconds, work.dram_wait_share);
  const double all_warps = work.waits.beyond_l1 * miss + work.waits.for_l1 * timing.l1_latency_seconds +
                           work.waits.for_exchanges * timing.exchange_seconds +
                           work.instructions * timing.cycles_per_own_instruction / gpu.clock_hz;
  const double life =
      work.imbalance * all_warps / work.warps() + timing.warp_start_seconds + work.closing_seconds;
  const double waves = blocks_of_busiest(gpu, work) / work.resident_blocks;
  // The warps of a single wave keep in step, so each also waits for half of the others' data.
  return waves > 1 ? life * waves : life + fill_seconds(gpu, work) / 2;
}

}  // namespace

Limit Limits::tightest() const {
  return static_cast<Limit>(std::ranges::max_element(seconds) - seconds.begin());
}

double Limits::combined(double unexplained_seconds) const {
  double sum = std::pow(unexplained_seconds, overlap_exponent);
  for (const double each : seconds) sum += std::pow(each, overlap_exponent);
  return std::pow(sum, 1 / overlap_exponent);
}

double Limits::unexplained_in(double total) const {
  const double rest = std::pow(total, overlap_exponent) - std::pow(combined(), overlap_exponent);
  return std::pow(std::max(rest, 0.0), 1 / overlap_exponent);
}

Limits limits_of(const common::GpuTraits& gpu, const Workload& work) {
  Limits limits;
  limits[Limit::dram] = dram_seconds(gpu, work);
  limits[Limit::l2] = l2_seconds(gpu, work);
  limits[Limit::l1] = l1_seconds(gpu, work);
  limits[Limit::atomics] = atomic_seconds(gpu, work);
  limits[Limit::arithmetic] = arithmetic_seconds(gpu, work);
  limits[Limit::latency] = latency_seconds(gpu, work);
  limits[Limit::block_starts] = seconds_on_busiest(gpu, work, work.blocks * gpu.timing.cycles_per_block);
  return limits;
}

double reachable_bandwidth(const common::GpuTraits& gpu) {
  return gpu.timing.reachable_dram_share * gpu.peak_dram_bytes_per_second;
}

double l1_turns(const common::GpuTraits& gpu, const Cost& cost) {
  return std::max(cost.bank_turns, cost.lines * gpu.timing.l1_cycles_per_line);
}

double resident_warps(const common::GpuTraits& gpu, const Workload& work) {
  return std::min(work.blocks, gpu.multiprocessors * work.resident_blocks) * work.block_warps();
}

double busy_multiprocessors(const common::GpuTraits& gpu, const Workload& work) {
  return std::min<double>(work.blocks, gpu.multiprocessors);
}

}  // namespace coalesce
