#pragma once

#include "recording/access_profile.hpp"

namespace coalesce {

// What a launch's counted warps ask of the GPU besides global sectors. What is unknown counts as 0.
struct OtherDemand {
  double wavefronts = 0;
  double ideal_wavefronts = 0;
  double local_load_sectors = 0;
  double local_store_sectors = 0;
  double global_requests = 0;
  double atomic_updates = 0;    // of global memory, one for each lane
  double atomic_addresses = 0;  // that those go to; 0 if unknown

  double local_sectors() const { return local_load_sectors + local_store_sectors; }
};

// It includes the estimate of the spills.
OtherDemand other_demand_of(const AccessProfile& profile);

// Of the kernel's instructions, as they stand in its machine code.
double spill_share_of(const AccessProfile& profile);

// Spills cannot be counted, but they show among the wavefronts of L1. None without hardware counts.
std::optional<double> estimated_spill_sectors(const AccessProfile& profile);

}  // namespace coalesce
