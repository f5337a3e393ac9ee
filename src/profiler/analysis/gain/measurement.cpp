#include "analysis/gain/measurement.hpp"

#include <algorithm>

#include "recording/device_traits.hpp"
#include "recording/launch_times.hpp"

namespace coalesce {
namespace {

void add_counts(const HardwareCounts& counts, Measurement& measured) {
  const common::GpuTraits& gpu = measured.gpu;
  measured.dram_bytes = counts.dram_bytes;
  measured.l2_sectors = counts.l2_sectors;
  measured.l1_wavefronts = counts.l1_wavefronts;
  measured.instructions = counts.instructions;
  if (!counts.instructions) return;
  const double cycles = std::max(*counts.instructions / gpu.timing.instructions_per_cycle,
                                 counts.special_instructions.value_or(0) / gpu.timing.special_per_cycle);
  measured.compute_seconds = cycles / (gpu.multiprocessors * gpu.clock_hz);
}

void add_counts(const CounterSample& sample, Measurement& measured) {
  measured.dram_bytes = static_cast<double>(sample.dram_bytes);
  double busiest = 0;
  for (const auto& [unit, percent] : sample.busy) busiest = std::max(busiest, percent / 100);
  measured.compute_seconds = busiest * sample.seconds;
}

}  // namespace

std::optional<Measurement> measurement_of(const Recording& recording, const Kernel& kernel,
                                          const AccessProfile& profile) {
  const auto seconds = seconds_of(kernel, profile);
  if (!seconds || *seconds <= 0 || !profile.launch.grid || profile.launch.device >= recording.devices.size())
    return std::nullopt;
  Measurement measured{traits_of(recording.devices[profile.launch.device]), *seconds};
  const common::GpuTraits& gpu = measured.gpu;
  if (gpu.peak_dram_bytes_per_second <= 0 || gpu.clock_hz <= 0 || gpu.multiprocessors == 0)
    return std::nullopt;
  const auto same_shape = std::ranges::find_if(kernel.counters, [&](const CounterSample& sample) {
    return sample.seconds > 0 && sample.launch.grid == profile.launch.grid &&
           sample.launch.block == profile.launch.block;
  });
  if (profile.native && profile.native->counts) {
    add_counts(*profile.native->counts, measured);
  } else if (same_shape != kernel.counters.end()) {
    add_counts(*same_shape, measured);
  }
  return measured;
}

}  // namespace coalesce
