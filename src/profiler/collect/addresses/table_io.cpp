#include "collect/addresses/table_io.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace coalesce {
namespace {

constexpr std::uint64_t space_bits = 15;

MemorySpace space_of(const table::Slot& slot) { return static_cast<MemorySpace>(slot.key & space_bits); }

std::span<const std::uint16_t> used_slots(const table::Counts& counts) {
  return {counts.used_slots, std::min(counts.status.slots_used, table::slot_count)};
}

std::uint64_t total_of(const table::Slot& slot, table::Total total) {
  std::uint64_t sum = 0;
  for (const auto& shard : slot.totals) sum += shard[total];
  return sum;
}

Traffic traffic_in(const table::Slot& slot) {
  Traffic traffic{.requests = total_of(slot, table::requests),
                  .bytes = total_of(slot, table::bytes),
                  .atomic_lanes = slot.atomic_lanes};
  const bool is_shared = space_of(slot) == MemorySpace::shared;
  (is_shared ? traffic.wavefronts : traffic.sectors) = total_of(slot, table::cost);
  (is_shared ? traffic.ideal_wavefronts : traffic.fewest_sectors) = total_of(slot, table::least_cost);
  return traffic;
}

WarpRequest to_warp_request(const table::Request& kept) {
  WarpRequest request{.warp = kept.warp, .occurrence = kept.occurrence, .active = kept.active};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane)) request.addresses[lane] = kept.addresses[lane];
  }
  return request;
}

using KeptRequests = std::map<table::Kept, std::vector<WarpRequest>>;

std::vector<WarpRequest> choose_requests(KeptRequests& kept, const AccessForm& form) {
  std::vector<WarpRequest> chosen =
      kept[kept.contains(table::Kept::watched) ? table::Kept::watched : table::Kept::earliest];
  const auto has_conflict = [&](const WarpRequest& request) {
    const Traffic traffic = traffic_of(request, form);
    return traffic.wavefronts > traffic.ideal_wavefronts;
  };
  if (form.space == MemorySpace::shared && std::ranges::none_of(chosen, has_conflict)) {
    for (const table::Kept why : {table::Kept::earliest, table::Kept::conflict})
      std::ranges::copy_if(kept[why], std::back_inserter(chosen), has_conflict);
  }
  std::ranges::sort(chosen, {},
                    [](const WarpRequest& request) { return std::pair(request.warp, request.occurrence); });
  return chosen;
}

// HyperLogLog's estimate, and linear counting while few of the registers are in use.
std::uint64_t distinct_in(std::span<const unsigned> registers) {
  const auto size = static_cast<double>(registers.size());
  const auto unused = static_cast<double>(std::ranges::count(registers, 0U));
  double harmonic_sum = 0;
  for (const unsigned run : registers) harmonic_sum += std::exp2(-static_cast<double>(run));
  const double bias = 0.7213 / (1 + 1.079 / size);
  const double estimate = bias * size * size / harmonic_sum;
  return std::llround(estimate <= 2.5 * size && unused > 0 ? size * std::log(size / unused) : estimate);
}

}  // namespace

table::Plan plan_table(const Launch& launch, std::span<const table::Range> saved) {
  table::Plan plan{static_cast<std::uint32_t>(launch.warps_per_block()),
                   static_cast<std::uint32_t>(saved.size())};
  std::ranges::copy(saved, plan.saved);
  // Steps of the golden ratio spread the watched warps without falling in with a row length.
  const auto blocks = static_cast<double>(launch.grid.value().volume());
  for (unsigned i = 0; i < table::watched_warps; ++i) {
    const double along = static_cast<double>((2 * i + 1) * 40503U % 65536U) / 65536;
    plan.watched[i] = static_cast<std::uint64_t>(along * blocks) * plan.warps_per_block +
                      i % std::max(plan.warps_per_block, 1U);
  }
  return plan;
}

BySpace<std::vector<Instruction>> read_table(const table::Table& table, std::uint64_t function_start) {
  std::map<std::uint32_t, KeptRequests> kept;
  for (const auto& request :
       std::span(table.requests, std::min(table.counts.status.requests_used, table::request_count)))
    kept[request.slot][request.why].push_back(to_warp_request(request));
  BySpace<std::vector<Instruction>> instructions{};
  for (const std::uint16_t index : used_slots(table.counts)) {
    const table::Slot& slot = table.counts.slots[index];
    const AccessForm form{space_of(slot), static_cast<AccessKind>(slot.kind),
                          static_cast<AccessPath>(slot.path), slot.width};
    Instruction& instruction = instructions[form.space].emplace_back(Instruction{
        .offset = (slot.key & ~space_bits) - function_start,
        .kind = form.kind,
        .path = form.path,
        .width = form.width,
        .traffic = traffic_in(slot),
        .requests = choose_requests(kept[index], form),
    });
    if (slot.end != 0) instruction.range = {~slot.inverted_lowest, slot.end - ~slot.inverted_lowest};
  }
  for (auto& of_space : instructions) std::ranges::sort(of_space, {}, &Instruction::offset);
  return instructions;
}

Footprint footprint_of(const table::Counts& counts) {
  const auto distinct = [&](table::Sketch sketch) { return distinct_in(counts.sketches[sketch]); };
  const std::uint64_t read_bytes = sector_bytes * distinct(table::read_sectors);
  // Two estimates err apart, but a burst is one or two of the sectors.
  return {read_bytes, std::clamp(distinct(table::read_bursts) * 2 * sector_bytes, read_bytes, 2 * read_bytes),
          sector_bytes * distinct(table::written_sectors), distinct(table::atomic_addresses)};
}

KernelActivity ActivityReader::since_last(const table::Counts& counts) {
  std::uint64_t sum = 0;
  for (const auto& sketch : counts.sketches) sum = std::accumulate(std::begin(sketch), std::end(sketch), sum);
  KernelActivity activity{.touched_new_memory = sum != sum_of_sketches_};
  sum_of_sketches_ = sum;
  for (const std::uint16_t index : used_slots(counts)) {
    const table::Slot& slot = counts.slots[index % table::slot_count];
    // The copy may have caught a slot half made.
    if (slot.first_address == 0 || space_of(slot) != MemorySpace::global) continue;
    const auto [entry, is_new] = instructions_.try_emplace(slot.key);
    Seen& seen = entry->second;
    const bool reads = static_cast<AccessKind>(slot.kind) != AccessKind::store;
    if (is_new) seen.reads_host_memory = reads && !is_device_memory_(slot.first_address);
    if (seen.requests == total_of(slot, table::requests)) continue;
    seen.requests = total_of(slot, table::requests);
    ++(reads ? activity.reading_instructions : activity.storing_instructions);
    activity.read_host_memory = activity.read_host_memory || seen.reads_host_memory;
  }
  return activity;
}

}  // namespace coalesce
