#include "analysis/gain/waits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/access/lane_pattern.hpp"

namespace coalesce {
namespace {

// Loads that a warp issues one after the other, and then waits for once.
struct Batch {
  std::uint64_t runs = 0;
  std::uint64_t last_offset = 0;
  unsigned loads = 0;
  double misses = 0;  // of L1, in the mean run
  bool gathers = false;
  bool is_exchanged = false;

  bool has_room_for(const Instruction& load) const {
    constexpr std::uint64_t farthest_hoist = 1024;  // bytes of code
    constexpr unsigned most_loads = 16;
    // A sample that was stopped caught some warps between the loads.
    const auto [fewer, more] = std::minmax(runs, load.traffic->requests);
    return more - fewer <= more / 100 && load.offset - last_offset <= farthest_hoist && loads < most_loads;
  }
};

bool gives_rows_to_warps(const ReplayedLaunch& launch, Moment moment) {
  return moment == Moment::fixed && launch.fix.shares_loop;
}

double share_new_in_round(const ReplayedLaunch& launch, Moment moment, const AccessGroup& group) {
  constexpr double fewest_rounds_of_loop = 1.5;
  // The replay has seen all the rounds of a loop within an element.
  if (group.loops_over_element || group.rounds < fewest_rounds_of_loop) return 1;
  if (gives_rows_to_warps(launch, moment) && group.round_step != 0) return 1;
  return std::clamp(static_cast<double>(std::abs(group.round_step)) / sector_bytes, 1 / group.rounds, 1.0);
}

}  // namespace

std::optional<double> bytes_kept_in_l1(const AccessGroup& group) {
  constexpr std::uint64_t most_bytes = 64 << 10;
  std::uint64_t bytes = 0;
  for (const Instruction* instruction : group.instructions) {
    if (!instruction->allocation || instruction->allocation->bytes > most_bytes) return std::nullopt;
    bytes = std::max(bytes, instruction->allocation->bytes);
  }
  return static_cast<double>(bytes);
}

std::vector<double> shares_of_new_sectors(const ReplayedLaunch& launch, Moment moment) {
  std::vector<double> shares;
  std::set<std::pair<std::uint64_t, std::int64_t>> broadcasts;
  for (const ReplayedGroup& each : launch.groups) {
    const AccessGroup& group = *each.group;
    // An unrolled loop over an array that all lanes share has a group for each word of a sector.
    const bool is_broadcast = group.kind == AccessKind::load &&
                              group.traffic.sectors == group.traffic.requests &&
                              !gives_rows_to_warps(launch, moment);
    const bool follows_another =
        is_broadcast &&
        !broadcasts.emplace(first_address(group.elements.front()) / sector_bytes, group.round_step).second;
    shares.push_back(follows_another ? 0 : share_new_in_round(launch, moment, group));
    if (const auto bytes = bytes_kept_in_l1(group)) {
      const double copies =
          launch.seen.recording.devices.at(launch.seen.profile.launch.device).multiprocessors;
      const double sectors = std::max(cost_at(moment, each).distinct_sectors, 1.0);
      shares.back() = std::min(shares.back(), copies * *bytes / sector_bytes / sectors);
    }
  }
  return shares;
}

Waits waits_of(const ReplayedLaunch& launch, Moment moment) {
  const std::vector<double> new_shares = shares_of_new_sectors(launch, moment);
  std::map<std::uint64_t, std::pair<const Instruction*, const ReplayedGroup*>> in_order;
  for (const ReplayedGroup& each : launch.groups) {
    for (const Instruction* instruction : each.group->instructions)
      in_order[instruction->offset] = {instruction, &each};
  }
  const bool keeps_threads = launch.thread_factor() == 1 && !launch.fix.joins_threads;
  std::vector<Batch> batches;
  bool is_open = false;
  for (const auto& [offset, access] : in_order) {
    const auto [instruction, replayed] = access;
    const AccessGroup& group = *replayed->group;
    if (moment == Moment::fixed && replayed->is_changed && launch.fix.leaves_loop) continue;
    if (group.kind != AccessKind::load) {
      // Loads stay behind a store that might overlap them. A warp keeps its row's sum in registers instead.
      is_open = is_open && gives_rows_to_warps(launch, moment) && group.round_step == 0;
      continue;
    }
    // A gather has to wait for the load of its indices.
    const bool gathers = has_irregular_steps(group.elements, group.element_bytes);
    if (!is_open || !batches.back().has_room_for(*instruction) || (gathers && !batches.back().gathers))
      batches.push_back({instruction->traffic->requests});
    is_open = true;
    Batch& batch = batches.back();
    batch.gathers |= gathers;
    const Cost& cost = cost_at(moment, *replayed);
    // Where a fix joins a struct's loads, the one that is left takes the misses of all.
    const double remaining = keeps_threads ? cost.requests / replayed->before.requests : 1;
    batch.misses += remaining * new_shares[replayed - launch.groups.data()] * cost.distinct_sectors /
                    std::max(cost.sectors, 1.0);
    batch.last_offset = offset;
    ++batch.loads;
    batch.is_exchanged |= moment == Moment::fixed && replayed->is_changed && launch.fix.exchanges_loads;
  }
  Waits waits;
  for (const Batch& batch : batches) {
    const auto runs = static_cast<double>(batch.runs);
    const double missing = std::min(batch.misses, 1.0);
    waits.beyond_l1 += runs * missing;
    waits.for_l1 += runs * (1 - missing);
    if (batch.is_exchanged) waits.for_exchanges += runs;
  }
  return waits;
}

}  // namespace coalesce
