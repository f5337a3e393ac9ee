#include "analysis/access/other_demand.hpp"

#include <algorithm>

#include "analysis/results/figures.hpp"

namespace coalesce {

double spill_share_of(const AccessProfile& profile) {
  constexpr double instruction_bytes = 16;
  double spills = 0;
  std::uint64_t last = 0;
  for (const auto& instructions : profile.instructions) {
    for (const Instruction& instruction : instructions) {
      if (instruction.local_use == LocalUse::spill && !instruction.traffic) ++spills;
      last = std::max(last, instruction.offset);
    }
  }
  return spills / (static_cast<double>(last) / instruction_bytes + 1);
}

std::optional<double> estimated_spill_sectors(const AccessProfile& profile) {
  constexpr double sectors_a_wavefront = 4;
  constexpr double most_crowding =
      3;  // how much denser spills can be in the code that runs than in all of it
  const HardwareCounts counts = profile.native.value_or(NativeLaunch{}).counts.value_or(HardwareCounts{});
  const auto scale = scale_to_launch(profile);
  if (!counts.l1_wavefronts || !counts.instructions || !scale) return std::nullopt;
  double unseen = *counts.l1_wavefronts / *scale;
  for (const auto& instructions : profile.instructions) {
    for (const Instruction& instruction : instructions) {
      const Traffic traffic = instruction.traffic.value_or(Traffic{});
      unseen -= std::max(static_cast<double>(std::max(traffic.requests, traffic.wavefronts)),
                         static_cast<double>(traffic.sectors) / sectors_a_wavefront);
    }
  }
  // Shuffles are among the unseen wavefronts too.
  return sectors_a_wavefront *
         std::clamp(unseen, 0.0, most_crowding * spill_share_of(profile) * *counts.instructions / *scale);
}

OtherDemand other_demand_of(const AccessProfile& profile) {
  OtherDemand demand;
  demand.local_load_sectors = demand.local_store_sectors = estimated_spill_sectors(profile).value_or(0) / 2;
  if (profile.footprint) demand.atomic_addresses = static_cast<double>(profile.footprint->atomic_addresses);
  for (const MemorySpace space : all_spaces) {
    for (const Instruction& instruction : profile.instructions[space]) {
      const Traffic traffic = instruction.traffic.value_or(Traffic{});
      demand.wavefronts += static_cast<double>(traffic.wavefronts);
      demand.ideal_wavefronts += static_cast<double>(traffic.ideal_wavefronts);
      if (space == MemorySpace::local) {
        (instruction.kind == AccessKind::load ? demand.local_load_sectors : demand.local_store_sectors) +=
            static_cast<double>(traffic.sectors);
      } else if (space == MemorySpace::global) {
        demand.global_requests += static_cast<double>(traffic.requests);
        demand.atomic_updates += static_cast<double>(traffic.atomic_lanes);
      }
    }
  }
  // Under the patch, an atomic that retries can take many more wavefronts than it does alone.
  const auto measured =
      profile.native.value_or(NativeLaunch{}).counts.value_or(HardwareCounts{}).l1_wavefronts;
  if (const auto scale = scale_to_launch(profile);
      measured && scale && demand.wavefronts > 2 * *measured / *scale)
    demand.ideal_wavefronts = demand.wavefronts = *measured / *scale;
  return demand;
}

}  // namespace coalesce
