#include "analysis/access/thread_plans.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

namespace coalesce {
namespace {

struct ThreadAccess {
  std::int64_t x, y;
  std::uint64_t frame;  // addresses compare only within one: a plane of threads, in one round of a loop
  std::uint64_t address;
};

ThreadAccess thread_access(const Launch& launch, const WarpRequest& request, unsigned lane) {
  const Dim3& size = launch.block;
  const std::uint64_t thread = request.warp % launch.warps_per_block() * warp_size + lane;
  const std::uint64_t block = request.warp / launch.warps_per_block();
  // Where the grid is unknown, each block is a plane of its own.
  const Dim3 grid = launch.grid.value_or(Dim3{});
  const std::uint64_t plane = block / grid.x / grid.y * size.z + thread / size.x / size.y;
  return {static_cast<std::int64_t>(block % grid.x * size.x + thread % size.x),
          static_cast<std::int64_t>(block / grid.x % grid.y * size.y + thread / size.x % size.y),
          plane << 32U | request.occurrence, request.addresses[lane]};
}

// Between the threads of a row, or between rows. An index that is clamped or wraps around at the edges breaks
// the rule for a few of them.
std::optional<std::int64_t> usual_step(const std::vector<ThreadAccess>& all, bool finds_y,
                                       std::int64_t x_step) {
  constexpr double least_share = 0.8;
  std::map<std::int64_t, double> votes;
  double pairs = 0;
  for (std::size_t i = 1; i < all.size(); ++i) {
    const std::int64_t across = all[i].x - all[i - 1].x;
    const std::int64_t down = all[i].y - all[i - 1].y;
    if (all[i].frame != all[i - 1].frame || (down != 0) != finds_y || (across == 0 && down == 0)) continue;
    const std::uint64_t along_x = static_cast<std::uint64_t>(across) * static_cast<std::uint64_t>(x_step);
    const std::int64_t apart = bytes_between(all[i - 1].address + along_x, all[i].address);
    const std::int64_t threads = finds_y ? down : across;
    ++pairs;
    if (apart % threads == 0) ++votes[apart / threads];
  }
  const auto usual =
      std::ranges::find_if(votes, [&](const auto& vote) { return vote.second >= least_share * pairs; });
  return usual == votes.end() ? std::nullopt : std::optional(usual->first);
}

}  // namespace

WarpRequest stepping_lanes(std::uint64_t start, std::int64_t step) {
  WarpRequest request{.active = ~0U};
  for (unsigned lane = 0; lane < warp_size; ++lane)
    request.addresses[lane] = start + lane * static_cast<std::uint64_t>(step);
  return request;
}

std::optional<ThreadSteps> thread_steps(const Launch& launch, const AccessGroup& group) {
  std::vector<ThreadAccess> all;
  for (const WarpRequest& request : group.elements) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      if (request.is_active(lane)) all.push_back(thread_access(launch, request, lane));
    }
  }
  std::ranges::stable_sort(all, {}, &ThreadAccess::frame);
  const auto x = usual_step(all, false, 0);
  const bool is_flat = launch.block.y == 1 && launch.grid.value_or(Dim3{}).y == 1;
  const auto y = !x ? std::nullopt : is_flat ? std::optional<std::int64_t>(0) : usual_step(all, true, *x);
  return x && y ? std::optional(ThreadSteps{*x, *y}) : std::nullopt;
}

bool steps_over_data(const AccessGroup& group) {
  return group.steps && std::cmp_greater(std::abs(group.steps->x), group.spans.front().width);
}

PlanAfter with_warps_along(bool along_y, const Launch& launch, const AccessGroup& group) {
  const auto steps = thread_steps(launch, group);
  if (!steps) return {};
  const std::int64_t step = along_y ? steps->y : steps->x;
  AccessPlan plan{{}, group.spans};
  for (const WarpRequest& request : group.elements) {
    const ThreadAccess first = thread_access(launch, request, std::countr_zero(request.active));
    const std::int64_t lane = (along_y ? first.y : first.x) % warp_size;
    plan.elements.push_back(stepping_lanes(first.address - static_cast<std::uint64_t>(lane * step), step));
  }
  return {{plan}, active_share(group)};
}

bool walks_long_row(const AccessGroup& group) {
  // A shorter row would leave lanes idle, or give each too little to pay for the reduction.
  constexpr std::size_t shortest_row = 2 * warp_size;
  if (group.spans.size() > 1) return group.spans.size() >= shortest_row;
  const std::int64_t unrolled = group.round_step / static_cast<std::int64_t>(group.spans.front().width);
  return unrolled > 0 && unrolled <= most_unrolled &&
         group.rounds * static_cast<double>(unrolled) * active_share(group) >= warp_size;
}

bool walks_ragged_row(const AccessGroup& group) {
  constexpr double shortest_row = warp_size / 2.0;
  const std::int64_t unrolled = group.round_step / static_cast<std::int64_t>(group.spans.front().width);
  return group.spans.size() == 1 && !group.steps && unrolled > 0 && unrolled <= most_unrolled &&
         group.rounds * static_cast<double>(unrolled) >= shortest_row;
}

}  // namespace coalesce
