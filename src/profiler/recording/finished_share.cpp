#include "recording/finished_share.hpp"

#include <algorithm>
#include <cmath>

namespace coalesce {
namespace {

// A wavefront of L1 serves up to four sectors.
double counted_wavefronts(const AccessProfile& profile) {
  double wavefronts = 0;
  for (const auto& of_space : profile.instructions) {
    for (const Instruction& each : of_space) {
      const Traffic traffic = each.traffic.value_or(Traffic{});
      wavefronts +=
          static_cast<double>(std::max({traffic.requests, traffic.wavefronts, traffic.sectors / 4}));
    }
  }
  return wavefronts;
}

}  // namespace

// The code between two accesses runs as often as the rarer of them, but for the part that lies in the other's
// loop. Loops with no access are missed.
double counted_instructions(const AccessProfile& profile) {
  constexpr double share_in_loop = 0.25;
  constexpr double instruction_bytes = 16;
  std::map<std::uint64_t, double> runs_at;
  for (const auto& of_space : profile.instructions) {
    for (const Instruction& each : of_space) {
      if (each.traffic && each.traffic->requests > 0)
        runs_at[each.offset] = static_cast<double>(each.traffic->requests);
    }
  }
  double instructions = 0;
  std::pair<std::uint64_t, double> last{0, profile.counted_warps};
  for (const auto& [offset, runs] : runs_at) {
    // A callee lies far from the kernel, and what is between them does not run.
    constexpr std::uint64_t longest_stretch = 1U << 24U;
    const double between = offset - last.first < longest_stretch
                               ? static_cast<double>(offset - last.first) / instruction_bytes
                               : 0;
    const auto [rarer, oftener] = std::minmax(runs, last.second);
    instructions += runs + std::max(between - 1, 0.0) * std::lerp(rarer, oftener, share_in_loop);
    last = {offset, runs};
  }
  return instructions;
}

double share_of_warps(const AccessProfile& profile) {
  if (!profile.launch.grid || profile.counted_warps == 0) return 1;
  return static_cast<double>(profile.counted_warps) / static_cast<double>(profile.launch.grid->volume()) /
         static_cast<double>(profile.launch.warps_per_block());
}

// Each estimate can miss work, which would inflate the launch's accesses and its gain, so the larger one
// counts.
double finished_share(const AccessProfile& profile) {
  if (profile.why_stopped.empty()) return 1;
  if (!profile.native || !profile.native->counts || !profile.launch.grid || profile.counted_warps == 0)
    return 0;
  const HardwareCounts& counts = *profile.native->counts;
  if (!(counts.instructions > 0.0)) return 0;
  const double scale = 1 / share_of_warps(profile);
  const double by_wavefronts =
      counts.l1_wavefronts > 0.0 ? counted_wavefronts(profile) / *counts.l1_wavefronts : 0;
  return std::min(1.0, scale * std::max(counted_instructions(profile) / *counts.instructions, by_wavefronts));
}

void shrink_to_finished_share(AccessProfile& profile, const std::vector<std::uint64_t>& offsets) {
  const double share = finished_share(profile);
  for (Instruction& each : profile.global()) {
    if (share <= 0 || std::ranges::count(offsets, each.offset) == 0) continue;
    Traffic& traffic = each.traffic.value();
    // Whole requests first and then whole sectors, so that rounding leaves the efficiency as it is.
    double factor = share;
    for (const auto count : {&Traffic::requests, &Traffic::sectors}) {
      const auto whole = static_cast<double>(std::max<std::uint64_t>(traffic.*count, 1));
      factor = std::max(1.0, std::round(factor * whole)) / whole;
    }
    for (const auto count : traffic_counts)
      traffic.*count = std::llround(factor * static_cast<double>(traffic.*count));
  }
}

}  // namespace coalesce
