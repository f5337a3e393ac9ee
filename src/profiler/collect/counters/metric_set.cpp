#include "collect/counters/metric_set.hpp"

#include <array>
#include <cmath>

namespace coalesce {
namespace {

// These come from one pass of patched code. Bytes per sector is Nsight Compute's efficiency metric.
struct AccessMetrics {
  AccessKind kind;
  bool required;
  const char* requests;
  const char* bytes;
  const char* bytes_per_sector;
  bool is_async = false;
};

#define COALESCE_ACCESS_METRICS(instruction, operation)        \
  "smsp__sass_inst_executed_op_" instruction ".sum",           \
      "smsp__sass_data_bytes_mem_global_op_" operation ".sum", \
      "smsp__sass_average_data_bytes_per_sector_mem_global_op_" operation ".ratio"

constexpr std::array access_metrics{
    AccessMetrics{AccessKind::load, true, COALESCE_ACCESS_METRICS("global_ld", "ld")},
    AccessMetrics{AccessKind::store, true, COALESCE_ACCESS_METRICS("global_st", "st")},
    AccessMetrics{AccessKind::atomic, false, COALESCE_ACCESS_METRICS("global_atom", "atom")},
    AccessMetrics{AccessKind::atomic, false, COALESCE_ACCESS_METRICS("global_red", "red")},
    AccessMetrics{AccessKind::load, false, COALESCE_ACCESS_METRICS("ldgsts", "ldgsts"), true},
};

constexpr const char* duration = "gpu__time_duration.sum";
constexpr const char* dram_bytes = "dram__bytes.sum";

// What a better layout cannot speed up. Some chips cannot fit all of these in the duration's pass.
struct BusyMetric {
  const char* unit;
  const char* name;
};

constexpr std::array busy_metrics{
    BusyMetric{"issue", "sm__issue_active.avg.pct_of_peak_sustained_elapsed"},
    BusyMetric{"fp64", "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed"},
    BusyMetric{"special", "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed"},
    BusyMetric{"shared", "l1tex__data_pipe_lsu_wavefronts_mem_shared.avg.pct_of_peak_sustained_elapsed"},
};

std::uint64_t whole(double value) { return std::isfinite(value) && value > 0 ? std::llround(value) : 0; }

}  // namespace

MetricConfig schedule_metrics(const std::string& chip, Passes passes) {
  constexpr auto type = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  std::vector<const char*> accesses;
  for (const AccessMetrics& metrics : access_metrics)
    accesses.insert(accesses.end(), {metrics.requests, metrics.bytes, metrics.bytes_per_sector});
  if (passes == Passes::accesses) return MetricConfig::in_one_pass(chip, type, accesses);
  std::vector<const char*> timing{duration, dram_bytes};
  for (const BusyMetric& metric : busy_metrics) timing.push_back(metric.name);
  if (passes == Passes::timing) return MetricConfig::in_one_pass(chip, type, timing);
  // Scheduled second, the timed pass finds the caches much as a launch in a loop would.
  return {chip, type, {accesses, timing}};
}

CounterSample sample_from(std::map<std::string_view, double> value, Passes passes) {
  CounterSample sample{.has_dram = value.contains(dram_bytes)};
  for (const AccessMetrics& metrics : access_metrics) {
    // CUPTI gives NaN, and no error, for a kernel that it could not patch.
    if (metrics.required && passes != Passes::timing && !value.contains(metrics.bytes))
      throw std::runtime_error("CUPTI could not count its accesses");
    Counted& total = metrics.is_async ? sample.async_load : sample.global[metrics.kind];
    total.requests += whole(value[metrics.requests]);
    total.bytes += whole(value[metrics.bytes]);
    total.sectors += whole(value[metrics.bytes] / value[metrics.bytes_per_sector]);
    if (total.bytes > 0 && total.sectors == 0)
      throw std::runtime_error("CUPTI returned bytes but no sectors");
  }
  sample.seconds = 1e-9 * static_cast<double>(whole(value[duration]));
  sample.dram_bytes = whole(value[dram_bytes]);
  for (const BusyMetric& metric : busy_metrics) {
    if (value.contains(metric.name)) sample.busy[metric.unit] = value[metric.name];
  }
  return sample;
}

}  // namespace coalesce
