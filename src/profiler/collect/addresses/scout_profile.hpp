#pragma once

#include "binary/kernel_code.hpp"
#include "collect/addresses/scout_plan.hpp"

namespace coalesce {

// What the scouts found, with what they did not reach and why.
AccessProfile profile_of(const Launch& launch, const KernelCode& code, ScoutFindings found,
                         const ScoutBrief& brief);

// Whether the launch does little but sweep once through far more data than L2 holds. Its DRAM traffic is then
// its footprint, and the counters have little to add. `scale` leads from the counted warps to all.
bool only_streams(const AccessProfile& profile, const KernelCode& code, double scale, std::uint64_t l2_bytes);

}  // namespace coalesce
