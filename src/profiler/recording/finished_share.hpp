#pragma once

#include "recording/access_profile.hpp"

namespace coalesce {

// An estimate of the instructions that the counted warps executed.
double counted_instructions(const AccessProfile& profile);

// The counted warps' share of the launch's, or 1 if that is unknown.
double share_of_warps(const AccessProfile& profile);

// How much of their work the counted warps did: 1 unless they were stopped. It is then an estimate from what
// the hardware counted of the whole launch, and 0 if there are no such counts.
double finished_share(const AccessProfile& profile);

// The global accesses at these offsets were counted to the warps' end. This brings them in line with the
// others.
void shrink_to_finished_share(AccessProfile& profile, const std::vector<std::uint64_t>& offsets);

}  // namespace coalesce
