#include "collect/addresses/table_io.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace coalesce {
namespace {

constexpr std::uint64_t space_bits = 15;

MemorySpace space_of(const table::Slot& slot) { return static_cast<MemorySpace>(slot.key & space_bits); }

auto used_slots(const table::Table& table) {
  return std::span(table.counts.slots, 1U << table.orders.slot_bits) |
         std::views::filter([](const table::Slot& slot) { return slot.key != 0; });
}

std::uint64_t total_of(const table::Table& table, const table::Slot& slot, table::Total total) {
  const unsigned slot_bits = table.orders.slot_bits;
  std::uint64_t sum = 0;
  for (std::size_t shard = 0; shard < 1U << table::shard_bits_for(slot_bits); ++shard)
    sum += table.totals[(shard << slot_bits) + (&slot - table.counts.slots)].of[total];
  return sum;
}

Traffic traffic_in(const table::Table& table, const table::Slot& slot) {
  Traffic traffic{.requests = total_of(table, slot, table::requests),
                  .bytes = total_of(table, slot, table::bytes),
                  .atomic_lanes = slot.atomic_lanes};
  const bool is_shared = space_of(slot) == MemorySpace::shared;
  (is_shared ? traffic.wavefronts : traffic.sectors) = total_of(table, slot, table::cost);
  (is_shared ? traffic.ideal_wavefronts : traffic.fewest_sectors) = total_of(table, slot, table::least_cost);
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

// The bytes that the global accesses of these kinds can reach in the whole launch. Instructions whose ranges
// overlap share those bytes, and none reaches more than its scaled sectors hold.
template <class IsWanted>
double reach_of(const table::Table& table, double scale, double bytes_per_sector, IsWanted is_wanted) {
  struct Stretch {
    std::uint64_t start, end;
    double moved;
  };
  std::vector<Stretch> stretches;
  for (const table::Slot& slot : used_slots(table)) {
    if (space_of(slot) != MemorySpace::global || !is_wanted(static_cast<AccessKind>(slot.kind))) continue;
    const auto sectors = static_cast<double>(total_of(table, slot, table::cost));
    stretches.push_back({~slot.inverted_lowest, slot.end, scale * sectors * bytes_per_sector});
  }
  std::ranges::sort(stretches, {}, &Stretch::start);
  // The range is that of each request's first lane.
  constexpr std::uint64_t other_lanes = warp_size * sector_bytes;
  double bytes = 0;
  for (auto next = stretches.begin(); next != stretches.end();) {
    Stretch joined = *next++;
    for (; next != stretches.end() && next->start <= joined.end; ++next)
      joined = {joined.start, std::max(joined.end, next->end), joined.moved + next->moved};
    bytes += std::min(joined.moved, static_cast<double>(joined.end - joined.start + other_lanes));
  }
  return bytes;
}

}  // namespace

BySpace<std::vector<Instruction>> read_table(const table::Table& table, std::uint64_t function_start) {
  std::map<std::uint32_t, KeptRequests> kept;
  for (const auto& request :
       std::span(table.requests, std::min(table.counts.status.requests_used, table::request_count)))
    kept[request.slot][request.why].push_back(to_warp_request(request));
  BySpace<std::vector<Instruction>> instructions{};
  for (const table::Slot& slot : used_slots(table)) {
    const auto index = static_cast<std::uint32_t>(&slot - table.counts.slots);
    const AccessForm form{space_of(slot), static_cast<AccessKind>(slot.kind),
                          static_cast<AccessPath>(slot.path), slot.width};
    Instruction& instruction = instructions[form.space].emplace_back(Instruction{
        .offset = (slot.key & ~space_bits) - function_start,
        .kind = form.kind,
        .path = form.path,
        .width = form.width,
        .traffic = traffic_in(table, slot),
        .requests = choose_requests(kept[index], form),
    });
    if (form.space != MemorySpace::global || form.kind == AccessKind::atomic)
      instruction.range = {~slot.inverted_lowest, slot.end - ~slot.inverted_lowest};
  }
  for (auto& of_space : instructions) std::ranges::sort(of_space, {}, &Instruction::offset);
  return instructions;
}

Footprint footprint_of(const table::Table& table, double scale) {
  // Blocks that share no data have a footprint that grows with their number. Where they do share, those that
  // are spread over the grid show the stretch of memory within which it must lie.
  const auto estimate = [&](table::Sketch sketch, double unit, auto is_wanted) {
    const double seen = unit * static_cast<double>(distinct_in(table.counts.sketches[sketch]));
    if (table.orders.blocks.stride_bits == 0) return static_cast<std::uint64_t>(scale * seen);
    const double reach = reach_of(table, scale, std::max<double>(unit, sector_bytes), is_wanted);
    return static_cast<std::uint64_t>(std::max(seen, std::min(scale * seen, reach)));
  };
  const auto reads = [](AccessKind kind) { return kind != AccessKind::store; };
  const auto writes = [](AccessKind kind) { return kind != AccessKind::load; };
  const auto updates = [](AccessKind kind) { return kind == AccessKind::atomic; };
  const std::uint64_t read_bytes = estimate(table::read_sectors, sector_bytes, reads);
  constexpr unsigned usual_atomic_bytes = 4;
  // Two estimates err apart, but a burst is one or two of the sectors.
  return {read_bytes,
          std::clamp(estimate(table::read_bursts, 2 * sector_bytes, reads), read_bytes, 2 * read_bytes),
          estimate(table::written_sectors, sector_bytes, writes),
          estimate(table::atomic_addresses, usual_atomic_bytes, updates) / usual_atomic_bytes};
}

}  // namespace coalesce
