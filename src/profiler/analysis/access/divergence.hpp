#pragma once

#include <algorithm>

#include "analysis/access/access_group.hpp"

namespace coalesce {

// Whether other lanes are active from round to round of a loop along each thread's own data. No list that is
// made before the launch can tell which.
inline bool lanes_come_and_go(const AccessGroup& group) {
  constexpr double fewest_rounds = 64;  // which a grid-stride loop over the elements seldom makes
  const auto differ = [](const WarpRequest& one, const WarpRequest& next) {
    return one.warp == next.warp && one.active != next.active;
  };
  return group.rounds >= fewest_rounds &&
         std::ranges::adjacent_find(group.elements, differ) != group.elements.end();
}

}  // namespace coalesce
