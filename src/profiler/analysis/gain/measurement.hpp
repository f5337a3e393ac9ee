#pragma once

#include <optional>

#include "common/gpu_traits.hpp"
#include "recording/recording.hpp"

namespace coalesce {

// What is known of one unpatched launch, whichever engine saw it.
struct Measurement {
  common::GpuTraits gpu;
  double seconds = 0;
  std::optional<double> dram_bytes;       // counted
  std::optional<double> compute_seconds;  // that its busiest arithmetic unit needs
  std::optional<double> l2_sectors;
  std::optional<double> l1_wavefronts;
  std::optional<double> instructions;  // of warps
};

// None if the launch was not timed, or the GPU did not tell its size and speed.
std::optional<Measurement> measurement_of(const Recording& recording, const Kernel& kernel,
                                          const AccessProfile& profile);

}  // namespace coalesce
