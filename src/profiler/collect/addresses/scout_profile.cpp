#include "collect/addresses/scout_profile.hpp"

#include <set>

#include "recording/finished_share.hpp"

namespace coalesce {
namespace {

// One stop can lead to a later one of this list: blocks wait until the deadline for one that has left.
const char* words_for(unsigned stops) {
  if ((stops & table::forbidden_write) != 0)
    return "it came to a write that the host or another process could see";
  if ((stops & table::driver_call) != 0) return "it came to a launch from the device, or a failed assertion";
  if ((stops & table::heap_full) != 0) return "it used up its room for the device heap";
  if ((stops & table::log_full) != 0) return "it wrote more than could be put back";
  return stops != 0 ? "it reached its deadline" : "";
}

bool is_compact(const WarpRequest& request) {
  constexpr std::uint64_t most_bytes = warp_size * sector_bytes;
  std::set<std::uint64_t> addresses;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane)) addresses.insert(request.addresses[lane]);
  }
  return addresses.empty() || *addresses.rbegin() - *addresses.begin() < most_bytes;
}

}  // namespace

bool only_streams(const AccessProfile& profile, const KernelCode& code, double scale,
                  std::uint64_t l2_bytes) {
  // An H100 issues twice as many instructions in the time that DRAM takes for a byte.
  constexpr double most_instructions_per_byte = 0.15;
  constexpr double least_times_l2 = 2, most_requests_of_a_sector = 6;
  const auto is_global = [](const UnreachedAccess& each) { return each.space == MemorySpace::global; };
  if (!profile.footprint || code.has_unseen_loops || code.calls_other_sections || code.needs_copy ||
      !std::ranges::all_of(code.accesses, is_global))
    return false;
  double requested_bytes = 0;
  for (const Instruction& each : profile.global()) {
    if (each.kind == AccessKind::atomic || each.path != AccessPath::plain ||
        !std::ranges::all_of(each.requests, is_compact))
      return false;
    requested_bytes += scale * static_cast<double>(sector_bytes * each.traffic.value().sectors);
  }
  const auto bytes = static_cast<double>(profile.footprint->read_bytes + profile.footprint->written_bytes);
  return bytes >= least_times_l2 * static_cast<double>(l2_bytes) &&
         requested_bytes <= most_requests_of_a_sector * bytes &&
         scale * counted_instructions(profile) <= most_instructions_per_byte * bytes;
}

AccessProfile profile_of(const Launch& launch, const KernelCode& code, ScoutFindings found,
                         const ScoutBrief& brief) {
  const LaunchResources& resources = launch.resources.value();
  const bool has_shared = resources.static_shared_bytes + resources.dynamic_shared_bytes > 0;
  const bool is_exact = found.units == brief.units && found.stops == 0;
  AccessProfile profile{
      .engine = Engine::addresses,
      .launch = launch,
      .counted_warps = found.units * brief.warps_per_unit,
      .instructions = std::move(found.instructions),
      .observed = {{true, found.has_other_spaces || !has_shared,
                    found.has_other_spaces || resources.local_bytes == 0}},
      .footprint = found.stops == 0 ? std::optional(found.footprint) : std::nullopt,
      .patched_seconds = is_exact ? found.seconds : 0,
      .launched_children = (found.stops & table::driver_call) != 0 && code.launches_children,
      .why_stopped = words_for(found.stops),
      .has_fast_math = code.has_fast_math};
  if (found.has_overflowed) profile.why_incomplete = "it has more memory instructions than the table holds";
  // A scout leaves these out, so it is not known whether they run.
  for (const std::uint64_t offset : code.bulk_writes) {
    profile.global().push_back(
        {.offset = offset, .kind = AccessKind::store, .path = AccessPath::bulk_copy, .traffic = Traffic{}});
  }
  std::ranges::stable_sort(profile.global(), {}, &Instruction::offset);

  std::set<std::uint64_t> reached;
  for (const auto& of_space : profile.instructions) {
    for (const Instruction& each : of_space) reached.insert(each.offset);
  }
  for (const UnreachedAccess& access : code.accesses) {
    const bool was_missed = !is_exact || (access.space != MemorySpace::global && found.has_other_spaces &&
                                          !found.has_all_other_spaces);
    if (was_missed && profile.observed[access.space] && !reached.contains(access.offset))
      profile.unreached.push_back(access);
  }
  return profile;
}

}  // namespace coalesce
