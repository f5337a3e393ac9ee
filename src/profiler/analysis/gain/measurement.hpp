#pragma once

#include <optional>

#include "common/gpu_traits.hpp"
#include "recording/recording.hpp"

namespace coalesce {

// What is known of one unpatched launch, whichever engine saw it. The counts need hardware counters.
struct Measurement {
  common::GpuTraits gpu;
  double seconds = 0;
  double launches = 1;  // like this one, in the run
  std::optional<double> dram_bytes;
  std::optional<double> dram_share;  // of the peak, in the launch that was counted
  std::optional<double> l2_sectors;
  std::optional<double> l1_wavefronts;
  std::optional<double> instructions;  // of warps
  double special_instructions = 0;
  double active_share = 0;  // of the time, in which the mean multiprocessor had a warp; 0 if unknown
};

// None if the launch was not timed, or the GPU did not tell its size and speed.
std::optional<Measurement> measurement_of(const Recording& recording, const Kernel& kernel,
                                          const AccessProfile& profile);

}  // namespace coalesce
