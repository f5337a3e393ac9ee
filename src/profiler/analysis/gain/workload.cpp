#include "analysis/gain/workload.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/access/lane_pattern.hpp"
#include "analysis/gain/limits.hpp"
#include "analysis/results/figures.hpp"
#include "recording/finished_share.hpp"

namespace coalesce {
namespace {

constexpr double counts_a_sector = 1.6;  // since one that lies in the far half of L2 is counted in both

// If nothing shows how far stopped warps got, it is to as much of each warp's work as they did.
double scale_of(const ReplayedLaunch& launch) {
  const AccessProfile& profile = launch.seen.profile;
  return scale_to_launch(profile).value_or(1 / share_of_warps(profile));
}

double own_dram_bytes(const Workload& work) { return work.loads.dram_bytes + work.writes.dram_bytes; }

// Samples that have no footprint are taken to share nothing between warps, as far as their allocations allow.
double footprint_bytes(const AccessProfile& profile, const Workload& now) {
  if (const auto& footprint = profile.footprint)
    return static_cast<double>(footprint->read_burst_bytes + footprint->written_bytes);
  std::map<std::pair<std::uint64_t, bool>, double> allocations;
  for (const Instruction& each : profile.global()) {
    if (!each.allocation) return own_dram_bytes(now);
    allocations[{each.allocation->base, each.kind == AccessKind::load}] =
        static_cast<double>(each.allocation->bytes);
  }
  double bytes = 0;
  for (const auto& [use, size] : allocations) bytes += size;
  return std::min(bytes, own_dram_bytes(now));
}

double kept_by_l2(const common::GpuTraits& gpu) {
  return gpu.timing.usable_l2_share * static_cast<double>(gpu.l2_bytes);
}

// As the other bodies are in an all-pairs loop.
bool is_same_in_all_warps(const AccessGroup& group) {
  const WarpRequest& first = group.elements.front();
  const auto differs = [&](const WarpRequest& other) {
    return other.occurrence == first.occurrence && first_address(other) != first_address(first);
  };
  return group.traffic.sectors == group.traffic.requests && first.warp != group.elements.back().warp &&
         std::ranges::none_of(group.elements, differs);
}

// Where threadIdx.y has no part in any address, a block's rows repeat each other. Warps that take over the
// threads' loops do that work once.
double repeats_dropped(const ReplayedLaunch& launch, Moment moment) {
  const auto repeats = [](const AccessGroup& group) {
    return group.kind != AccessKind::atomic && group.steps && group.steps->y == 0;
  };
  const Dim3& block = launch.seen.profile.launch.block;
  const bool are_dropped = moment == Moment::fixed && launch.fix.shares_loop && !launch.fix.blocks &&
                           block.x >= warp_size && std::ranges::all_of(launch.seen.groups, repeats);
  return are_dropped ? block.y : 1;
}

// How many of a block's warps load the same addresses, as threadIdx.y has no part in them.
double warps_alike(const ReplayedLaunch& launch, Moment moment, const AccessGroup& group) {
  if (moment == Moment::fixed && launch.fix.shares_loop && group.kind == AccessKind::load &&
      is_same_in_all_warps(group))
    return static_cast<double>(launch.seen.profile.launch.warps_per_block());
  if ((moment == Moment::fixed && launch.fix.block_threads) || repeats_dropped(launch, moment) > 1) return 1;
  if (group.kind != AccessKind::load || !group.steps || group.steps->y != 0) return 1;
  const Dim3& block = launch.seen.profile.launch.block;
  return std::max(1.0, block.y * std::min(1.0, static_cast<double>(block.x) / warp_size));
}

// Everything that the replay and the instructions' counts give by themselves.
void add_accesses(const ReplayedLaunch& launch, Moment moment, Workload& work) {
  const double scale = scale_of(launch) / repeats_dropped(launch, moment);
  work.loads = work.writes = work.atomics = {};
  const std::vector<double> new_shares = shares_of_new_sectors(launch, moment);
  double fetched = 0, distinct_now = 0, scattered = 0;
  for (const ReplayedGroup& each : launch.groups) {
    Cost cost = cost_at(moment, each) * scale;
    if (const auto bytes = bytes_kept_in_l1(*each.group)) cost.dram_bytes = std::min(cost.dram_bytes, *bytes);
    const AccessKind kind = each.group->kind;
    const double alike = warps_alike(launch, moment, *each.group);
    const bool fills_tile = moment == Moment::fixed && each.is_changed && launch.fix.fills_tile;
    if (fills_tile) cost = cost * (1 / alike);
    (kind == AccessKind::load ? work.loads : work.writes) += cost;
    if (kind == AccessKind::atomic) work.atomics += cost;
    if ((moment != Moment::fixed || !each.is_changed) &&
        has_irregular_steps(each.group->elements, each.group->element_bytes))
      scattered += cost.dram_bytes;
    if (kind != AccessKind::load) continue;
    fetched += cost.distinct_sectors * new_shares[&each - launch.groups.data()] / (fills_tile ? 1 : alike);
    distinct_now += each.before.distinct_sectors * scale;
  }
  work.scattered_share = scattered / std::max(own_dram_bytes(work), 1.0);
  work.fetched_share = fetched / std::max(work.loads.distinct_sectors, 1.0);
  // Where warps read the same data over and over, they find most of it in L1.
  constexpr double most_fetches_of_a_sector = 4.5;
  if (const auto& footprint = launch.seen.profile.footprint; footprint && distinct_now > 0) {
    const double sectors = static_cast<double>(footprint->read_bytes) / sector_bytes;
    work.fetched_share = std::min(work.fetched_share, most_fetches_of_a_sector * sectors / distinct_now);
  }
  work.other = moment == Moment::now ? launch.other_before : launch.other_after;
  for (double* count : {&work.other.wavefronts, &work.other.local_load_sectors,
                        &work.other.local_store_sectors, &work.other.atomic_updates})
    *count *= scale;
  work.waits = waits_of(launch, moment) * scale;
  work.write_packets = work.writes.write_packets;
}

double estimated_dram_bytes(const ReplayedLaunch& launch, const common::GpuTraits& gpu, const Workload& now) {
  double bytes = footprint_bytes(launch.seen.profile, now);
  if (bytes < kept_by_l2(gpu)) return 0;
  if (!launch.seen.profile.footprint) return bytes;
  const double missing_share = 1 - kept_by_l2(gpu) / bytes;
  // Sectors that no other warp completes are read before they are written.
  const auto written = static_cast<double>(launch.seen.profile.footprint->written_bytes);
  constexpr double most_writers_of_own_sector = 1.3;
  if (now.writes.distinct_sectors * sector_bytes < most_writers_of_own_sector * written)
    bytes += std::max(0.0, now.writes.dram_bytes - written);
  // Warps that gather come back to a burst long after L2 has dropped it.
  for (const ReplayedGroup& each : launch.groups) {
    if (has_irregular_steps(each.group->elements, each.group->element_bytes))
      bytes += missing_share * each.before.dram_bytes * scale_of(launch);
  }
  return bytes;
}

// Shuffles and the like take turns in L1 too, which only the counter shows.
double unseen_wavefronts(const Measurement& measured, const Workload& now) {
  constexpr double most_wavefronts_a_turn = 1.5;
  if (!measured.l1_wavefronts || now.other.wavefronts == 0) return 0;
  const double global = l1_turns(measured.gpu, now.loads) + l1_turns(measured.gpu, now.writes);
  return std::max(0.0, *measured.l1_wavefronts - most_wavefronts_a_turn * global - now.other.wavefronts -
                           now.other.local_sectors() / sectors_per_line);
}

// When the warps' gathers outgrow L1, a sector is gone before the next piece of its struct is loaded. Only
// the counter of L2 shows that.
double refetched_share_of(const Measurement& measured, const Workload& now) {
  if (!measured.l2_sectors) return 0;
  const double expected = now.first_fetches() + now.writes.sectors + now.other.local_sectors();
  return std::clamp((*measured.l2_sectors / counts_a_sector - expected) /
                        std::max(now.loads.sectors - now.first_fetches(), 1.0),
                    0.0, 1.0);
}

// L1 merges stores to one sector, if they come close enough together. The counter of L2 shows how many got
// past, so that time which is spent on something else does not pass for theirs.
double most_write_packets(const Measurement& measured, const Workload& now) {
  constexpr double margin = 1.25;
  const Cost& writes = now.writes;
  if (!measured.l2_sectors || writes.sectors == 0 || now.atomics.sectors > 0) return writes.write_packets;
  const double loaded = std::min(now.first_fetches(), *measured.l2_sectors / counts_a_sector / 2);
  const double passing_share = margin * (*measured.l2_sectors / counts_a_sector - loaded) / writes.sectors;
  return passing_share * (writes.sectors + writes.lines);
}

// Where all blocks run at once and some have more work, as in a triangle, the others' multiprocessors idle.
double imbalance_of(const Measurement& measured, const Workload& now, double busy_seconds) {
  constexpr double shortest_seconds = 50e-6;  // in less, starting and ending are too much of the idle time
  const common::GpuTraits& gpu = measured.gpu;
  if (measured.active_share <= 0 || now.blocks > gpu.multiprocessors * now.resident_blocks ||
      busy_seconds < shortest_seconds)
    return 1;
  // Multiprocessors that have a block more than others are allowed for already.
  return std::max(1.0, now.blocks / gpu.multiprocessors / std::ceil(now.blocks / gpu.multiprocessors) /
                           measured.active_share);
}

// Large blocks can leave warps' places empty that smaller ones fill, if the registers suffice.
double room_for_warps(const ReplayedLaunch& launch, const common::GpuTraits& gpu, const Workload& now) {
  constexpr double all_registers = 64 << 10, registers_a_unit = 8;
  const double resident = now.resident_blocks * now.block_warps();
  const auto& used = launch.seen.profile.launch.resources;
  if (!used || used->registers == 0 || used->static_shared_bytes + used->dynamic_shared_bytes > 0)
    return resident;
  const double of_a_warp = warp_size * registers_a_unit * std::ceil(used->registers / registers_a_unit);
  return std::max(resident, std::min<double>(gpu.resident_warps, std::floor(all_registers / of_a_warp)));
}

void reshape(const ReplayedLaunch& launch, const common::GpuTraits& gpu, const Workload& now,
             Workload& fixed) {
  fixed.blocks = launch.fix.blocks.value_or(now.blocks * launch.thread_factor() /
                                            repeats_dropped(launch, Moment::fixed));
  if (launch.fix.block_threads) {
    fixed.block_threads = *launch.fix.block_threads;
    if (!launch.fix.blocks) fixed.blocks *= now.block_threads / fixed.block_threads;
    const double resident_warps =
        now.resident_blocks < gpu.resident_blocks ? room_for_warps(launch, gpu, now) : gpu.resident_warps;
    fixed.resident_blocks =
        std::clamp<double>(std::floor(resident_warps / fixed.block_warps()), 1, gpu.resident_blocks);
  }
  fixed.blocks = std::max(1.0, std::round(fixed.blocks));
  // Blocks that wait for a place go to whichever multiprocessor is done first.
  if (fixed.blocks > gpu.multiprocessors * fixed.resident_blocks) fixed.imbalance = 1;
}

// Each warp that a larger grid adds also adds its results to the totals, after its loop.
void add_closing_atomics(const ReplayedLaunch& launch, const Workload& now, Workload& fixed) {
  const auto is_in_loop = [](const AccessGroup& group) {
    return group.kind == AccessKind::atomic && group.rounds > 1;
  };
  const double growth = fixed.warps() / now.warps();
  if (!launch.fix.blocks || launch.fix.shares_loop || growth <= 1 ||
      std::ranges::any_of(launch.seen.groups, is_in_loop))
    return;
  fixed.atomics = fixed.atomics * growth;
  fixed.other.atomic_updates *= growth;
}

// What the fix's own code costs, and what it saves besides memory traffic.
void change_code(const ReplayedLaunch& launch, const common::GpuTraits& gpu, const Workload& now,
                 Workload& fixed) {
  constexpr double most_shortening = 5;
  WorkloadChange change{gpu, now, fixed};
  for (const ReplayedGroup& each : launch.groups) {
    if (!each.is_changed) continue;
    const double bytes = each.after.bytes * scale_of(launch);
    change.changed_bytes += bytes;
    change.staged_bytes += bytes * (1 + 1 / warps_alike(launch, Moment::fixed, *each.group));
  }
  const double local_saved = (now.other.local_sectors() - fixed.other.local_sectors()) / sectors_per_line;
  const double repeats = repeats_dropped(launch, Moment::fixed);
  fixed.instructions = fixed.requests() + (now.instructions - now.requests() - local_saved) / repeats;
  fixed.instructions = std::max(fixed.instructions, now.instructions / repeats / most_shortening);
  fixed.special_instructions /= repeats;
  fixed.instructions += launch.added_instructions * scale_of(launch);
  // However short its row, a warp waits for the row's start, and then for its elements.
  constexpr double fewest_waits_in_ragged_row = 2;
  if (launch.fix.shares_loop && now.scattered_share > 0)
    fixed.waits.beyond_l1 = std::max(fixed.waits.beyond_l1, fewest_waits_in_ragged_row * fixed.warps());
  if (launch.fix.hides_time) {
    fixed.instructions =
        std::min(fixed.instructions, counted_instructions(launch.seen.profile) * scale_of(launch));
    fixed.imbalance = 1;
  }
  if (launch.fix.change_workload) launch.fix.change_workload(change);
}

void change_dram_traffic(const ReplayedLaunch& launch, const Measurement& measured, const Workload& now,
                         Workload& fixed) {
  const double ratio = own_dram_bytes(fixed) / std::max(own_dram_bytes(now), 1.0);
  // Beyond what the accesses need, there is local memory, or data that the caches dropped too early.
  double excess = std::max(0.0, now.dram_bytes - own_dram_bytes(now));
  if (now.other.local_store_sectors > 0) {
    excess *= fixed.other.local_store_sectors / now.other.local_store_sectors;
  } else if (launch.seen.profile.observed[MemorySpace::local]) {
    const double sectors_now = std::max(now.loads.sectors + now.writes.sectors, 1.0);
    excess *= std::pow(std::min(1.0, (fixed.loads.sectors + fixed.writes.sectors) / sectors_now), 2);
  }
  fixed.dram_bytes = std::min(now.dram_bytes * std::max(ratio, 1.0), own_dram_bytes(fixed) + excess);
  // The warps that take neighbouring threads' loops run side by side, and share their bursts in L2.
  if (launch.fix.shares_loop) fixed.dram_bytes = std::min(fixed.dram_bytes, now.dram_bytes);

  const double footprint = footprint_bytes(launch.seen.profile, now);
  // A warp that passes over its row again finds it in L2, unless the other resident warps have pushed it out.
  if (launch.fix.shares_loop && fixed.dram_bytes > footprint) {
    const double between_passes = footprint * resident_warps(measured.gpu, fixed) / fixed.warps() / 2;
    const double found_share =
        std::min(1.0, static_cast<double>(measured.gpu.l2_bytes) / std::max(between_passes, 1.0));
    fixed.dram_bytes = std::lerp(fixed.dram_bytes, footprint, found_share);
  }
  const double room = kept_by_l2(measured.gpu);
  const bool comes_to_fit = launch.fix.shrinks_data && footprint > room && footprint * ratio < room;
  if (comes_to_fit && measured.launches > 1) fixed.dram_bytes = fixed.dram_wait_share = 0;
}

}  // namespace

double Workload::block_warps() const { return std::ceil(block_threads / warp_size); }

void go_through_shared_memory(const WorkloadChange& change) {
  change.fixed.other.wavefronts += change.staged_bytes / common::line_bytes;
  change.fixed.closing_seconds = change.gpu.timing.exchange_seconds;
}

void scale_with_warps(const WorkloadChange& change) {
  const double kept = change.fixed.warps() / change.now.warps();
  change.fixed.instructions = change.now.instructions * kept;
  change.fixed.special_instructions *= kept;
  change.fixed.waits = change.fixed.waits * kept;
}

Workload workload_now(const ReplayedLaunch& launch, const Measurement& measured, double busy_seconds) {
  const common::GpuTraits& gpu = measured.gpu;
  const Launch& shape = launch.seen.profile.launch;
  Workload now{.blocks = static_cast<double>(shape.grid.value().volume()),
               .block_threads = static_cast<double>(shape.block.volume())};
  now.resident_blocks =
      shape.resources && shape.resources->resident_blocks > 0
          ? shape.resources->resident_blocks
          : std::clamp<double>(std::floor(gpu.resident_warps / now.block_warps()), 1, gpu.resident_blocks);
  add_accesses(launch, Moment::now, now);
  now.other.wavefronts += unseen_wavefronts(measured, now);
  now.write_packets = std::min(now.write_packets, most_write_packets(measured, now));
  now.refetched_share = refetched_share_of(measured, now);

  const double footprint = footprint_bytes(launch.seen.profile, now);
  now.dram_bytes = measured.dram_bytes ? *measured.dram_bytes : estimated_dram_bytes(launch, gpu, now);
  // The counted launch may have had to load what the others find in L2.
  constexpr double stray_bytes = 8e6;
  const auto& native = launch.seen.profile.native;
  const bool was_counted_cold = native && !(native->is_settled && native->counts);
  const bool stays_in_l2 = measured.launches > 1 && footprint < kept_by_l2(gpu);
  if (was_counted_cold && stays_in_l2 && now.dram_bytes < 2 * footprint + stray_bytes) now.dram_bytes = 0;
  now.dram_bytes = std::min(now.dram_bytes, busy_seconds * reachable_bandwidth(gpu));
  // A block's warps that read the same data all wait for the one transfer.
  now.dram_wait_share = std::min(1.0, now.dram_bytes / std::max(footprint, 1.0)) *
                        std::min(1.0, now.block_warps() * now.dram_bytes /
                                          std::max(now.loads.distinct_sectors * sector_bytes, 1.0));

  const double most_instructions = busy_seconds * gpu.clock_hz * gpu.timing.instructions_per_cycle *
                                   std::min<double>(gpu.multiprocessors, now.blocks);
  now.instructions =
      std::min(most_instructions, measured.instructions
                                      ? *measured.instructions
                                      : counted_instructions(launch.seen.profile) * scale_of(launch));
  now.special_instructions = measured.special_instructions;
  now.imbalance = imbalance_of(measured, now, busy_seconds);
  return now;
}

Workload workload_when_fixed(const ReplayedLaunch& launch, const Measurement& measured, const Workload& now) {
  Workload fixed = now;
  add_accesses(launch, Moment::fixed, fixed);
  fixed.other.wavefronts += now.other.wavefronts - launch.other_before.wavefronts * scale_of(launch);
  // L1 merges as large a share of the writes as it does now, but each sector has to go once.
  const double passing_share = now.write_packets / std::max(now.writes.write_packets, 1.0);
  const double fewest_packets = fixed.writes.distinct_sectors + fixed.writes.distinct_lines;
  fixed.write_packets =
      std::max(passing_share * fixed.write_packets, std::min(fixed.write_packets, fewest_packets));
  reshape(launch, measured.gpu, now, fixed);
  add_closing_atomics(launch, now, fixed);
  change_code(launch, measured.gpu, now, fixed);
  change_dram_traffic(launch, measured, now, fixed);
  return fixed;
}

}  // namespace coalesce
