#include "analysis/access/other_demand.hpp"

namespace coalesce {

OtherDemand other_demand_of(const AccessProfile& profile) {
  OtherDemand demand;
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
  return demand;
}

}  // namespace coalesce
