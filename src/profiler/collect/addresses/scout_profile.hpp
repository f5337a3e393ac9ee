#pragma once

#include "binary/kernel_code.hpp"
#include "collect/addresses/scout_plan.hpp"

namespace coalesce {

// What the scouts found, with what they did not reach and why.
AccessProfile profile_of(const Launch& launch, const KernelCode& code, ScoutFindings found,
                         const ScoutBrief& brief);

}  // namespace coalesce
