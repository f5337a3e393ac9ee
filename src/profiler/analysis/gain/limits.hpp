#pragma once

#include <array>

#include "analysis/gain/workload.hpp"

namespace coalesce {

constexpr double sectors_per_line = double{common::line_bytes} / sector_bytes;
constexpr double usual_atomic_bytes = 4;

enum class Limit { dram, l2, l1, atomics, arithmetic, latency, block_starts };
constexpr std::size_t limit_count = static_cast<std::size_t>(Limit::block_starts) + 1;

// The seconds that a launch would take if each limit were the only one.
struct Limits {
  std::array<double, limit_count> seconds{};

  double& operator[](Limit limit) { return seconds.at(static_cast<std::size_t>(limit)); }
  double operator[](Limit limit) const { return seconds.at(static_cast<std::size_t>(limit)); }
  Limit tightest() const;
  // Limits overlap, but not perfectly, so this is somewhat more than the tightest.
  double combined(double unexplained_seconds = 0) const;
  // What has to be added to these limits for them to come to `total`.
  double unexplained_in(double total) const;
};

Limits limits_of(const common::GpuTraits& gpu, const Workload& work);

double reachable_bandwidth(const common::GpuTraits& gpu);

// The cycles for which requests occupy L1.
double l1_turns(const common::GpuTraits& gpu, const Cost& cost);

// The warps that are on the GPU at a time, and the multiprocessors that they are on.
double resident_warps(const common::GpuTraits& gpu, const Workload& work);
double busy_multiprocessors(const common::GpuTraits& gpu, const Workload& work);

}  // namespace coalesce
