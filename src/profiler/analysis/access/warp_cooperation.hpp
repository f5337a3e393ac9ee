#pragma once

#include "analysis/access/access_group.hpp"

namespace coalesce {

bool is_inside_warp_access(const AccessGroup& group);

// Whether aligned::warp_load or warp_store would move the group's elements together in this launch. Where
// they would not, they do what plain access does.
bool warp_cooperates(const Launch& launch, const AccessGroup& group);

}  // namespace coalesce
