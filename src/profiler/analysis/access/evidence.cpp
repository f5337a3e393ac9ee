#include "analysis/access/evidence.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <span>

#include "analysis/access/thread_plans.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/script/script_calls.hpp"
#include "recording/launch_times.hpp"

namespace coalesce {
namespace {

// A library's kernel serves many calls, whose shapes may be equal and whose strides are not.
auto call_of(const AccessProfile& profile) {
  std::uint64_t sectors = 0;
  for (const Instruction& instruction : profile.global())
    sectors += instruction.traffic.value_or(Traffic{}).sectors;
  const Launch& launch = profile.launch;
  return std::tuple(launch.grid, launch.block, launch.group, operator_in(launch.range), launch.operators,
                    std::bit_width(sectors));
}

double working_share_of(const AccessProfile& profile) {
  const auto share_of = [&](const Instruction& access) {
    return static_cast<double>(access.traffic.value_or(Traffic{}).requests) /
           static_cast<double>(std::max<std::uint64_t>(profile.counted_warps, 1));
  };
  // A loop makes many requests in each warp. An access that every working warp passes first makes one.
  const std::vector<Instruction>& global = profile.global();
  const auto has_passed_first = [&](const WarpRequest& request) {
    return std::ranges::count(global.front().requests, request.warp, &WarpRequest::warp) == 1;
  };
  const auto follows_first = [&](const Instruction& access) {
    return std::ranges::all_of(access.requests, has_passed_first);
  };
  if (!global.empty() && !global.front().requests.empty() &&
      profile.instructions[MemorySpace::shared].empty() && std::ranges::all_of(global, follows_first))
    return std::min(share_of(global.front()), 1.0);
  double most = 0;
  for (const auto& accesses : profile.instructions) {
    for (const Instruction& access : accesses) most = std::max(most, share_of(access));
  }
  return std::min(most, 1.0);
}

Evidence evidence_of(const Recording& recording, std::size_t index, const AccessProfile& profile,
                     const Origin& origin) {
  const Kernel& kernel = recording.kernels[index];
  Evidence launch{recording, kernel, profile, group_accesses(recording, kernel, profile), origin, index};
  launch.script = script_call_of(recording, kernel, profile.launch);
  launch.working_share = working_share_of(profile);
  launch.facts = read_kernel(recording.source_lines, profile);
  launch.line_costs = line_costs_of(kernel, profile);
  launch.loops = busy_loops(recording.source_lines, profile);
  for (AccessGroup& group : launch.groups) {
    if (profile.launch.block.y > 1) group.steps = thread_steps(profile.launch, group);
    launch.sectors += static_cast<double>(group.traffic.sectors);
  }
  return launch;
}

// Each group goes to the slowest sample of the same shape and scalars.
void add_stalled_launches(const Kernel& kernel, std::span<Evidence> sampled) {
  constexpr double least_slow_down = 2, least_delay = 15e-6;
  for (const LaunchGroup& group : kernel.groups) {
    Evidence* slowest = nullptr;
    double seconds = 0;
    for (Evidence& each : sampled) {
      const Launch& launch = each.profile.launch;
      if (!launch.group || !group.family || !each.profile.native) continue;
      const LaunchGroup& own = kernel.groups.at(*launch.group);
      if (own.family != group.family || own.scalars != group.scalars ||
          each.profile.native->seconds <= seconds)
        continue;
      slowest = &each;
      seconds = each.profile.native->seconds;
    }
    if (slowest == nullptr) continue;
    const auto launches = static_cast<double>(group.launches);
    slowest->stalled.among += launches;
    if (group.seconds < least_slow_down * seconds + least_delay) continue;
    slowest->stalled.count += launches;
    slowest->stalled.seconds += launches * group.seconds;
  }
}

void add_evidence(const Recording& recording, std::size_t index, std::vector<Evidence>& all) {
  const Kernel& kernel = recording.kernels[index];
  const Origin origin = origin_of(kernel);
  std::map<decltype(call_of({})), std::size_t> by_call;
  double time = 0;
  // Of samples that took alike long, one with its pages on the GPU shows that none waited for them.
  std::vector<const AccessProfile*> profiles = best_profiles(kernel);
  std::ranges::stable_partition(
      profiles, [](const AccessProfile* each) { return !each->host_memory || each->host_memory->empty(); });
  for (const AccessProfile* profile : profiles) {
    if (kernel.debug_build || profile->debug_build) continue;
    const auto [entry, is_new] = by_call.try_emplace(call_of(*profile), all.size());
    if (is_new) all.push_back(evidence_of(recording, index, *profile, origin));
    Evidence& launch = all[entry->second];
    const double launches = launches_behind(kernel, profile->launch);
    const double seconds = launches * seconds_of(kernel, *profile).value_or(0);
    launch.launches += launches;
    launch.part_of_kernel += seconds;
    time += seconds;
  }
  add_stalled_launches(kernel, std::span(all).last(by_call.size()));
  // Launches of a shape that was never sampled may be any different.
  double timed = 0;
  for (const LaunchGroup& group : kernel.groups) timed += group.seconds * static_cast<double>(group.launches);
  for (Evidence& launch : std::span(all).last(by_call.size()))
    launch.part_of_kernel =
        time > 0 ? launch.part_of_kernel / std::max(time, timed) : 1.0 / static_cast<double>(by_call.size());
}

}  // namespace

bool Evidence::is_pinned(const AccessGroup& group) const {
  const auto& allocation = group.instructions.front()->allocation;
  return allocation && profile.host_memory &&
         std::ranges::any_of(*profile.host_memory, [&](const HostMemory& each) {
           return each.is_pinned && each.base == allocation->base;
         });
}

double Evidence::scale_to_run() const { return launches * scale_to_launch(profile).value_or(1); }

std::vector<Evidence> evidence_in(const Recording& recording) {
  std::vector<Evidence> all;
  for (std::size_t index = 0; index < recording.kernels.size(); ++index) add_evidence(recording, index, all);
  for (Evidence& launch : all)
    std::ranges::transform(launch.groups, std::back_inserter(launch.costs), cost_as_it_is);
  return all;
}

}  // namespace coalesce
