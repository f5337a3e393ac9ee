#pragma once

#include "analysis/access/replayed_launch.hpp"

namespace coalesce {

enum class Moment { now, fixed };

inline const Cost& cost_at(Moment moment, const ReplayedGroup& group) {
  return moment == Moment::now ? group.before : group.after;
}

// How often warps stop for their loads, summed over the warps.
struct Waits {
  double for_l1 = 0;
  double beyond_l1 = 0;
  double for_exchanges = 0;  // between lanes, of what they loaded together

  Waits operator*(double factor) const {
    return {for_l1 * factor, beyond_l1 * factor, for_exchanges * factor};
  }
};

// The bytes of an array so small that every multiprocessor keeps it in L1, such as a row that all warps
// share.
std::optional<double> bytes_kept_in_l1(const AccessGroup& group);

// For each group, the share of its sectors that the warp's earlier loads have not brought into L1.
std::vector<double> shares_of_new_sectors(const ReplayedLaunch& launch, Moment moment);

// Of the counted warps, as if the fix left them as many.
Waits waits_of(const ReplayedLaunch& launch, Moment moment);

}  // namespace coalesce
