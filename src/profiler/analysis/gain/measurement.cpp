#include "analysis/gain/measurement.hpp"

#include <algorithm>

#include "recording/device_traits.hpp"
#include "recording/launch_times.hpp"

namespace coalesce {
namespace {

void add_counts(const HardwareCounts& counts, Measurement& measured) {
  measured.gpu.clock_hz = std::max(measured.gpu.clock_hz, counts.clock_hz.value_or(0));
  measured.dram_bytes = counts.dram_bytes;
  measured.l2_sectors = counts.l2_sectors;
  measured.l1_wavefronts = counts.l1_wavefronts;
  measured.instructions = counts.instructions;
  measured.special_instructions = counts.special_instructions.value_or(0);
}

// The busiest arithmetic unit counts as the instructions that would take as long to issue.
void add_counts(const CounterSample& sample, Measurement& measured) {
  const common::GpuTraits& gpu = measured.gpu;
  if (sample.has_dram) measured.dram_bytes = static_cast<double>(sample.dram_bytes);
  double busiest = 0;
  for (const auto& [unit, percent] : sample.busy) busiest = std::max(busiest, percent / 100);
  measured.instructions =
      busiest * sample.seconds * gpu.clock_hz * gpu.multiprocessors * gpu.timing.instructions_per_cycle;
}

}  // namespace

std::optional<Measurement> measurement_of(const Recording& recording, const Kernel& kernel,
                                          const AccessProfile& profile) {
  const Launch& launch = profile.launch;
  const auto seconds = seconds_of(kernel, profile);
  if (!seconds || *seconds <= 0 || !launch.grid || launch.device >= recording.devices.size())
    return std::nullopt;
  Measurement measured{traits_of(recording.devices[launch.device]), *seconds,
                       static_cast<double>(kernel.launches)};
  const common::GpuTraits& gpu = measured.gpu;
  if (gpu.peak_dram_bytes_per_second <= 0 || gpu.clock_hz <= 0 || gpu.multiprocessors == 0)
    return std::nullopt;
  if (launch.group) {
    const LaunchGroup& group = kernel.groups.at(*launch.group);
    measured.launches = static_cast<double>(group.launches);
    // The launch after a patched one finds the caches colder than the rest do.
    if (group.timed > 1 && group.grid == *launch.grid) measured.seconds = group.seconds;
    measured.seconds = std::max(measured.seconds - gpu.timing.event_seconds, measured.seconds / 2);
  }
  double counted_seconds = *seconds;
  if (profile.native && profile.native->counts) {
    add_counts(*profile.native->counts, measured);
    measured.active_share = profile.native->counts->active_cycles.value_or(0) / gpu.clock_hz /
                            std::max(profile.native->seconds, 1e-9);
  } else if (const CounterSample* sample = timed_counters_of(kernel, profile)) {
    add_counts(*sample, measured);
    counted_seconds = sample->seconds;
  }
  if (measured.dram_bytes)
    measured.dram_share = *measured.dram_bytes / counted_seconds / gpu.peak_dram_bytes_per_second;
  return measured;
}

}  // namespace coalesce
