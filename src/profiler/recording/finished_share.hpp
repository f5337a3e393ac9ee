#pragma once

#include "recording/access_profile.hpp"

namespace coalesce {

// How much of their work the counted warps did: 1 unless they were stopped. It is then an estimate from what
// the hardware counted of the whole launch, and 0 if there are no such counts.
double finished_share(const AccessProfile& profile);

}  // namespace coalesce
