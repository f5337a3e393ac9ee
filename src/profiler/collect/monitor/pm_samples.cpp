#include "collect/monitor/pm_samples.hpp"

#include <algorithm>
#include <array>

namespace coalesce {
namespace {

constexpr const char* busy_cycles = "gr__cycles_active.avg";
constexpr const char* instructions = "sm__inst_executed_realtime.sum";
constexpr const char* dram_bytes = "dram__bytes.sum";
// On an H100 the first, which counts the busy cycles, is slower than the second.
constexpr const char* engine_clock = "gr__cycles_elapsed.avg.per_second";
constexpr const char* sm_clock = "sm__cycles_elapsed.avg.per_second";
// The second is its name on GB20x.
constexpr std::array dram_writes{"dram__bytes_write.sum", "dram__bytes_op_write.sum"};

constexpr std::array counted{
    std::pair{instructions, &HardwareCounts::instructions},
    std::pair{dram_bytes, &HardwareCounts::dram_bytes},
    std::pair{sm_clock, &HardwareCounts::clock_hz},
    std::pair{"lts__t_sectors.sum", &HardwareCounts::l2_sectors},
    std::pair{"sm__cycles_active.avg", &HardwareCounts::active_cycles},
    std::pair{"l1tex__data_pipe_lsu_wavefronts.sum", &HardwareCounts::l1_wavefronts},
    std::pair{"sm__warps_active_realtime.sum", &HardwareCounts::warp_cycles},
    std::pair{"sm__inst_executed_pipe_xu_realtime.sum", &HardwareCounts::special_instructions},
};

std::optional<double> value_of(const PmSample& sample, const char* metric) {
  const auto found = sample.find(metric);
  return found == sample.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::vector<const char*> pm_metrics() {
  std::vector<const char*> names{busy_cycles, engine_clock};
  for (const auto& [name, member] : counted) names.push_back(name);
  names.insert(names.end(), dram_writes.begin(), dram_writes.end());
  return names;
}

bool has_dram_metric(const std::vector<const char*>& names) {
  return std::ranges::count(names, std::string_view(dram_bytes)) > 0;
}

void PmSeries::add(const PmSample& sample) {
  if (++count_ == 1) return;
  least_dram_bytes_ = std::min(least_dram_bytes_, value_of(sample, dram_bytes).value_or(0));
  if (count_ <= 3) {
    (count_ == 2 ? before_ : during_) = sample;
    return;
  }
  const auto is_clock = [](std::string_view name) { return name == engine_clock || name == sm_clock; };
  std::erase_if(
      during_, [&](const auto& metric) { return !is_clock(metric.first) && !sample.contains(metric.first); });
  for (const auto& [name, value] : sample) {
    if (is_clock(name)) {
      during_[name] = std::max(during_[name], value);
    } else if (during_.contains(name)) {
      during_[name] += value;
    }
  }
}

LaunchCounts PmSeries::counts_of_launch(const monitor::Stop& times, const Device& gpu,
                                        bool has_display) const {
  constexpr double idle_dram_bytes = 1U << 20U, scan_out_bytes = 16U << 20U;  // in one sample
  constexpr double seconds_around_a_launch = 50e-6;
  constexpr double most_boost = 1.8;  // over the rated clock, as in a laptop
  if (count_ < 3) return {};
  // The counters are the whole GPU's, so another process shows as work before the launch or beyond it.
  const auto cycles = value_of(during_, busy_cycles);
  const auto clock_hz = value_of(during_, engine_clock);
  const double fastest_clock = std::max(gpu.clock_hz, clock_hz.value_or(most_boost * gpu.clock_hz));
  if (value_of(before_, instructions) > 0.0 ||
      cycles > (1.1 * times.busy_seconds + seconds_around_a_launch) * fastest_clock)
    return {.saw_other_kernels = true};
  // Other traffic with no kernel is a copy, or the driver clearing freed memory.
  if (!cycles || value_of(before_, dram_bytes) > (has_display ? scan_out_bytes : idle_dram_bytes)) return {};
  HardwareCounts counts;
  for (const auto& [name, member] : counted) counts.*member = value_of(during_, name);
  if (!counts.dram_bytes) return {counts};
  if (has_display) *counts.dram_bytes -= least_dram_bytes_ * static_cast<double>(count_ - 2);
  for (const char* writes : dram_writes)
    *counts.dram_bytes -= std::max(0.0, value_of(during_, writes).value_or(0) - times.most_written_bytes);
  counts.dram_bytes = std::max(0.0, *counts.dram_bytes);
  // So is more than the launch had time for.
  if (counts.dram_bytes > gpu.peak_dram_bytes_per_second * times.launch_seconds) return {};
  return {counts};
}

}  // namespace coalesce
