#include "collect/monitor/pm_samples.hpp"

#include <algorithm>
#include <array>

namespace coalesce {
namespace {

constexpr const char* busy_cycles = "gr__cycles_active.avg";
constexpr const char* instructions = "sm__inst_executed_realtime.sum";
constexpr const char* dram_bytes = "dram__bytes.sum";
constexpr const char* dram_writes = "dram__bytes_write.sum";

constexpr std::array counted{
    std::pair{instructions, &HardwareCounts::instructions},
    std::pair{dram_bytes, &HardwareCounts::dram_bytes},
    std::pair{"lts__t_sectors.sum", &HardwareCounts::l2_sectors},
    std::pair{"sm__cycles_active.avg", &HardwareCounts::active_cycles},
    std::pair{"l1tex__data_pipe_lsu_wavefronts.sum", &HardwareCounts::l1_wavefronts},
    std::pair{"sm__warps_active_realtime.sum", &HardwareCounts::warp_cycles},
    std::pair{"sm__inst_executed_pipe_xu_realtime.sum", &HardwareCounts::special_instructions},
};

std::optional<double> sum_of(std::span<const PmSample> samples, const char* metric) {
  double sum = 0;
  for (const PmSample& sample : samples) {
    if (!sample.contains(metric)) return std::nullopt;
    sum += sample.at(metric);
  }
  return sum;
}

}  // namespace

std::vector<const char*> pm_metrics() {
  std::vector<const char*> names{busy_cycles};
  for (const auto& [name, member] : counted) names.push_back(name);
  names.push_back(dram_writes);
  return names;
}

bool has_dram_metric(const std::vector<const char*>& names) {
  return std::ranges::count(names, std::string_view(dram_bytes)) > 0;
}

LaunchCounts counts_of_launch(std::span<const PmSample> samples, const monitor::Stop& times,
                              const Device& gpu) {
  constexpr double idle_dram_bytes = 1U << 20U;
  constexpr double seconds_around_a_launch = 50e-6;
  if (samples.size() < 3) return {};
  const auto before = samples.subspan(1, 1);
  const auto during = samples.subspan(2);
  // The counters are the whole GPU's, so another process shows as work before the launch or beyond it.
  const auto cycles = sum_of(during, busy_cycles);
  if (sum_of(before, instructions) > 0.0 ||
      cycles > (1.1 * times.busy_seconds + seconds_around_a_launch) * gpu.clock_hz)
    return {.saw_other_kernels = true};
  // Traffic with no kernel is a copy, or the driver clearing freed memory.
  if (!cycles || sum_of(before, dram_bytes) > idle_dram_bytes) return {};
  HardwareCounts counts;
  for (const auto& [name, member] : counted) counts.*member = sum_of(during, name);
  if (const auto written = sum_of(during, dram_writes); written && counts.dram_bytes)
    *counts.dram_bytes -= std::max(0.0, *written - times.most_written_bytes);
  // So is more than the launch had time for.
  if (counts.dram_bytes > gpu.peak_dram_bytes_per_second * times.launch_seconds) return {};
  return {counts};
}

}  // namespace coalesce
