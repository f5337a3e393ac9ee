#pragma once

#include "analysis/access/evidence.hpp"

namespace coalesce {

// The loads of scalars that take the same index as `group` does, in every sample request, but each from
// another array. They include `group`.
std::vector<const AccessGroup*> loads_at_same_index(const Evidence& launch, const AccessGroup& group);

}  // namespace coalesce
