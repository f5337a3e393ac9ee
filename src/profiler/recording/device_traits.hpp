#pragma once

#include "common/gpu_traits.hpp"
#include "recording/recording.hpp"

namespace coalesce {

// The traits of the device's architecture, with what the device said of itself.
inline common::GpuTraits traits_of(const Device& device) {
  common::GpuTraits traits = common::traits_of(device.architecture);
  traits.multiprocessors = device.multiprocessors;
  traits.l2_bytes = device.l2_bytes;
  traits.clock_hz = device.clock_hz;
  traits.peak_dram_bytes_per_second = device.peak_dram_bytes_per_second;
  return traits;
}

}  // namespace coalesce
