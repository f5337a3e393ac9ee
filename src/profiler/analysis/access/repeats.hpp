#pragma once

#include "analysis/access/evidence.hpp"

namespace coalesce {

// The groups whose lanes load or store the same addresses in each round of a loop, and that registers could
// stand in for. None unless a store in a loop explains why the compiler did not see to that.
std::vector<const AccessGroup*> repeated_groups(const Evidence& launch);

}  // namespace coalesce
