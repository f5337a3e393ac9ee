#pragma once

#include "analysis/gain/limits.hpp"

namespace coalesce {

// How hard a measured launch works each part of the GPU, for edits that no replay of its addresses describes.
struct Pressure {
  Measurement measured;
  Workload work;
  Limits limits;
  double busy_seconds = 0;  // without what every launch takes

  double share(Limit limit) const { return limits[limit] / busy_seconds; }
  // Of the busiest among DRAM, the caches and the atomic units.
  double memory_share() const;
  // That goes on issuing instructions, or in which too few warps each run their own one after another.
  double instruction_share() const;
  // In which L1 was counted to be busy, or else is estimated to be.
  double l1_share() const;
  // That a warp is on its SM.
  double warp_seconds() const;
  // The most threads that can become one, and still leave every SM with so many warps.
  std::uint32_t joinable(std::uint32_t most, double fewest_warps) const;
  // If `part` of the time went, as far as DRAM and L2 allow.
  Gain gain_without(double part) const;
  // If the launch were busy for only this long.
  Gain gain_at(double seconds) const;
};

// None if the launch was not timed, or its time may be that of page faults or of the kernels that it
// launches.
std::optional<Pressure> pressure_of(const Evidence& launch);

// For a fix that brings more warps. Time in which no part of the GPU is busy goes on waiting, whatever for,
// and warps wait side by side.
Gain gain_with_more_warps(const ReplayedLaunch& launch);

}  // namespace coalesce
