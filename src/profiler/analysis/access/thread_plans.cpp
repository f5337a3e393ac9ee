#include "analysis/access/thread_plans.hpp"

#include <algorithm>
#include <bit>

namespace coalesce {
namespace {

// An unrolled loop has an instruction for each of several neighbours, and each steps over the others.
constexpr std::int64_t most_unrolled = 64;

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

WarpRequest stepping_lanes(std::uint64_t start, std::int64_t step) {
  WarpRequest request{.active = ~0U};
  for (unsigned lane = 0; lane < warp_size; ++lane)
    request.addresses[lane] = start + lane * static_cast<std::uint64_t>(step);
  return request;
}

// A row's spans are all alike, so a few rows and the start of each stand for the rest.
PlanAfter along_rows(const AccessGroup& group) {
  constexpr unsigned most_rows = 8;
  AccessPlan plan{{}, {{0, group.spans.front().width}}};
  for (const WarpRequest& rows : group.elements) {
    std::uint32_t left = rows.active;
    for (unsigned taken = 0; taken < most_rows && left != 0; ++taken, left &= left - 1) {
      WarpRequest& request = plan.elements.emplace_back();
      for (unsigned lane = 0; lane < std::min<std::size_t>(warp_size, group.spans.size()); ++lane) {
        request.active |= 1U << lane;
        request.addresses[lane] = rows.addresses[std::countr_zero(left)] + group.spans[lane].offset;
      }
    }
  }
  return {{plan}};
}

}  // namespace

std::optional<ThreadSteps> thread_steps(const Launch& launch, const AccessGroup& group) {
  std::vector<ThreadAccess> all;
  for (const WarpRequest& request : group.elements) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      if (request.is_active(lane)) all.push_back(thread_access(launch, request, lane));
    }
  }
  std::ranges::stable_sort(all, {}, &ThreadAccess::frame);
  std::optional<std::int64_t> x, y;
  for (const bool finds_y : {false, true}) {
    std::optional<std::int64_t>& step = finds_y ? y : x;
    for (std::size_t i = 1; i < all.size(); ++i) {
      const std::int64_t across = all[i].x - all[i - 1].x;
      const std::int64_t down = all[i].y - all[i - 1].y;
      if (all[i].frame != all[i - 1].frame || (down != 0) != finds_y || (across == 0 && down == 0)) continue;
      const std::uint64_t along_x =
          static_cast<std::uint64_t>(finds_y ? across : 0) * static_cast<std::uint64_t>(x.value_or(0));
      const std::int64_t apart = bytes_between(all[i - 1].address + along_x, all[i].address);
      const std::int64_t threads = finds_y ? down : across;
      if (apart % threads != 0 || step.value_or(apart / threads) != apart / threads) return std::nullopt;
      step = apart / threads;
    }
  }
  return x && y ? std::optional(ThreadSteps{*x, *y}) : std::nullopt;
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

PlanAfter with_a_warp_per_thread(const AccessGroup& group) {
  if (group.loops_over_element || group.spans.size() >= warp_size) return along_rows(group);
  AccessPlan plan{{}, group.spans};
  const auto width = static_cast<std::int64_t>(group.spans.front().width);
  const std::int64_t step = std::abs(group.round_step) <= most_unrolled * width ? width : group.round_step;
  // All lanes read one element of a row that they share, so there the loop starts with the row.
  const bool is_shared = group.traffic.sectors == group.traffic.requests;
  for (const WarpRequest& request : group.elements) {
    const std::uint64_t start = first_address(request);
    plan.elements.push_back(stepping_lanes(is_shared ? start / sector_bytes * sector_bytes : start,
                                           group.round_step == 0 ? 0 : step));
  }
  // What stays in place during the loop, such as a sum, is moved once, by one lane.
  // Its first instruction may lie before the loop, and an unrolled loop has several.
  const double warps = static_cast<double>(group.instructions.front()->traffic->requests) / group.rounds;
  const double moves =
      static_cast<double>(group.traffic.requests) / warps / static_cast<double>(group.spans.size());
  return {{plan}, active_share(group) * (group.round_step == 0 ? warp_size / std::max(moves, 1.0) : 1)};
}

}  // namespace coalesce
