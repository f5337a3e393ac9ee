#include "analysis/access/lane_pattern.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>
#include <vector>

namespace coalesce {
namespace {

constexpr std::size_t few_places = 4;  // too few to show a rule, or the lack of one
constexpr std::size_t block_dimensions = 3;

struct Run {
  std::uint64_t start;
  std::uint64_t bytes;
};

std::vector<std::uint64_t> active_addresses(const WarpRequest& request) {
  std::vector<std::uint64_t> addresses;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane)) addresses.push_back(request.addresses[lane]);
  }
  return addresses;
}

std::vector<Run> runs_of(const std::vector<std::uint64_t>& sorted, std::uint64_t width) {
  std::vector<Run> runs;
  for (const std::uint64_t address : sorted) {
    if (runs.empty() || address > runs.back().start + runs.back().bytes) runs.push_back({address, 0});
    runs.back().bytes = address + width - runs.back().start;
  }
  return runs;
}

// The steps from each active lane to the next, per lane that lies between, with how often each occurs.
std::map<std::int64_t, unsigned> steps_between_lanes(const WarpRequest& request) {
  std::map<std::int64_t, unsigned> steps;
  int previous = -1;
  for (int lane = 0; lane < static_cast<int>(warp_size); ++lane) {
    if (!request.is_active(lane)) continue;
    if (previous >= 0) {
      const std::int64_t apart = bytes_between(request.addresses[previous], request.addresses[lane]);
      if (apart != 0) ++steps[apart % (lane - previous) == 0 ? apart / (lane - previous) : apart];
    }
    previous = lane;
  }
  return steps;
}

std::map<std::int64_t, unsigned> steps_in_memory(const std::vector<std::uint64_t>& sorted) {
  std::map<std::int64_t, unsigned> steps;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] != sorted[i - 1]) ++steps[bytes_between(sorted[i - 1], sorted[i])];
  }
  return steps;
}

// A step for each dimension of a block is regular, as long as the steps repeat.
bool is_regular(const std::map<std::int64_t, unsigned>& steps, std::size_t most_kinds) {
  unsigned total = 0;
  for (const auto& [step, count] : steps) total += count;
  return steps.size() == 1 || (steps.size() <= most_kinds && total >= 2 * steps.size());
}

// Lanes that share addresses by a rule do so in runs or in turn. In the first steps of a search they share a
// few evenly spaced addresses too, but by chance.
bool shares_by_chance(const std::vector<std::uint64_t>& by_lane) {
  const std::size_t distinct = std::set(by_lane.begin(), by_lane.end()).size();
  const bool few_share = 4 * distinct > 3 * by_lane.size();
  if (few_share) return false;
  std::vector<std::uint64_t> runs;
  std::ranges::unique_copy(by_lane, std::back_inserter(runs));
  const auto repeats_after = [](const std::vector<std::uint64_t>& values, std::size_t period) {
    return std::equal(values.begin() + static_cast<std::ptrdiff_t>(period), values.end(), values.begin());
  };
  if (runs.size() == distinct) return false;
  // Two addresses always take turns, so there the runs must be regular too.
  if (distinct > 2) return !repeats_after(runs, distinct);
  for (std::size_t period = 2; 2 * period <= by_lane.size(); ++period) {
    if (repeats_after(by_lane, period)) return false;
  }
  return true;
}

bool is_adjacent(std::int64_t step, std::uint64_t width) {
  return step == static_cast<std::int64_t>(width) || step == -static_cast<std::int64_t>(width);
}

// Whether inactive lanes account for most of the gaps: the lanes around them are as far apart as they are
// many.
bool gaps_are_idle_lanes(const WarpRequest& request, std::uint64_t width, std::size_t gaps) {
  std::size_t explained = 0;
  int previous = -1;
  for (int lane = 0; lane < static_cast<int>(warp_size); ++lane) {
    if (!request.is_active(lane)) continue;
    if (previous >= 0 && lane - previous > 1) {
      const std::int64_t apart = bytes_between(request.addresses[previous], request.addresses[lane]);
      if (is_adjacent(apart, width * static_cast<std::uint64_t>(lane - previous))) ++explained;
    }
    previous = lane;
  }
  return explained > 0 && 2 * explained >= gaps;
}

LanePattern classify_one(const WarpRequest& request, std::uint64_t width, const Traffic& traffic) {
  std::vector<std::uint64_t> sorted = active_addresses(request);
  std::ranges::sort(sorted);
  const std::vector<Run> runs = runs_of(sorted, width);
  LanePattern pattern{.run = std::ranges::max(runs, {}, &Run::bytes).bytes,
                      .active_share = std::popcount(request.active) / double{warp_size}};

  auto steps = steps_between_lanes(request);
  bool regular = is_regular(steps, block_dimensions);
  if (!regular && is_regular(steps_in_memory(sorted), 2)) {
    regular = true;
    steps = steps_in_memory(sorted);
  }
  if (shares_by_chance(active_addresses(request))) regular = false;
  unsigned commonest = 0;
  for (const auto& [step, count] : steps) {
    if (!is_adjacent(step, width) && count > commonest)
      std::tie(pattern.step, commonest) = std::pair(step, count);
  }

  std::uint64_t sectors_if_aligned = 0;
  for (const Run& run : runs) {
    sectors_if_aligned += (run.bytes + sector_bytes - 1) / sector_bytes;
    if (pattern.start_in_sector == 0) pattern.start_in_sector = run.start % sector_bytes;
  }
  const bool alignment_halves_waste =
      pattern.run >= sector_bytes && 2 * sectors_if_aligned <= traffic.sectors + traffic.fewest_sectors;
  if (runs.size() > 1 && gaps_are_idle_lanes(request, width, runs.size() - 1)) {
    pattern.shape = LaneShape::gapped;
  } else if (runs.size() == 1 || ((regular || runs.size() <= few_places) && alignment_halves_waste)) {
    pattern.shape = LaneShape::shifted;
  } else {
    pattern.shape = regular ? LaneShape::stepped : LaneShape::irregular;
  }
  return pattern;
}

}  // namespace

std::uint64_t common_step(const Instruction& instruction, bool across_warps) {
  std::int64_t step = 0;
  const WarpRequest& reference = instruction.requests.front();
  for (const WarpRequest& request : instruction.requests) {
    const bool same_round = across_warps && request.occurrence == reference.occurrence;
    const std::uint64_t origin = first_address(same_round ? reference : request);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      if (request.is_active(lane)) step = std::gcd(step, bytes_between(origin, request.addresses[lane]));
    }
  }
  return static_cast<std::uint64_t>(step);
}

bool has_irregular_steps(std::span<const WarpRequest> requests, std::uint64_t width) {
  const auto irregular = std::ranges::count_if(requests, [&](const WarpRequest& request) {
    std::vector<std::uint64_t> sorted = active_addresses(request);
    std::ranges::sort(sorted);
    return 2 * runs_of(sorted, width).size() > sorted.size() && sorted.size() > few_places &&
           !is_regular(steps_between_lanes(request), block_dimensions);
  });
  return 2 * irregular > std::ssize(requests);
}

LanePattern classify_lanes(std::span<const WarpRequest> requests, std::uint64_t width) {
  std::map<LaneShape, std::pair<std::uint64_t, LanePattern>> votes;
  for (const WarpRequest& request : requests) {
    const Traffic traffic = traffic_of(request, static_cast<unsigned>(width));
    if (traffic.sectors == traffic.fewest_sectors) continue;
    const LanePattern pattern = classify_one(request, width, traffic);
    votes.try_emplace(pattern.shape, 0, pattern).first->second.first +=
        traffic.sectors - traffic.fewest_sectors;
  }
  if (votes.empty()) return {};
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second.first; })
      ->second.second;
}

}  // namespace coalesce
