#include "collect/counters/metric_set.hpp"

#include <cupti_target.h>

#include <array>
#include <cmath>
#include <map>

#include "collect/counters/cupti_error.hpp"
#include "collect/tracking/driver.hpp"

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

// What a better layout cannot speed up. On Hopper these share the second pass with the duration.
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

MetricSet::MetricSet(const std::string& chip, Passes passes) {
  auto start =
      COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_Initialize_Params,
                            .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip.c_str());
  COALESCE_CHECK(cuptiProfilerHostInitialize, &start);
  host_ = start.pHostObject;

  if (passes != Passes::timing) add_access_metrics();
  // Scheduled second, the timed pass finds the caches much as a launch in a loop would.
  if (passes != Passes::accesses) add_timing_metrics();

  auto size = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host_);
  COALESCE_CHECK(cuptiProfilerHostGetConfigImageSize, &size);
  config_.resize(size.configImageSize);
  auto image = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = host_,
                                     .configImageSize = config_.size(), .pConfigImage = config_.data());
  COALESCE_CHECK(cuptiProfilerHostGetConfigImage, &image);
}

MetricSet::~MetricSet() {
  auto end = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host_);
  cuptiProfilerHostDeinitialize(&end);
}

void MetricSet::add_access_metrics() {
  for (const AccessMetrics& metrics : access_metrics) {
    for (const char* name : {metrics.requests, metrics.bytes, metrics.bytes_per_sector}) {
      if (!add_if_known(name) && metrics.required) throw CuptiError(CUPTI_ERROR_NOT_SUPPORTED, name);
    }
  }
  schedule(0);
}

void MetricSet::add_timing_metrics() {
  const std::size_t first = names_.size();
  for (const char* name : {duration, dram_bytes}) add_if_known(name);
  for (const BusyMetric& metric : busy_metrics) add_if_known(metric.name);
  schedule(first);
}

// Added one by one, the patched-code metrics would all come back with one value, and no error.
void MetricSet::schedule(std::size_t first) {
  auto add =
      COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = host_,
                            .ppMetricNames = names_.data() + first, .numMetrics = names_.size() - first);
  COALESCE_CHECK(cuptiProfilerHostConfigAddMetrics, &add);
}

bool MetricSet::add_if_known(const char* name) {
  auto query = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params, .pHostObject = host_,
                                     .pMetricName = name);
  if (cuptiProfilerHostGetMetricProperties(&query) != CUPTI_SUCCESS) return false;
  names_.push_back(name);
  return true;
}

CounterSample MetricSet::evaluate(const std::vector<std::uint8_t>& counter_data) {
  std::vector<double> values(names_.size());
  auto evaluation = COALESCE_CUPTI_PARAMS(
      CUpti_Profiler_Host_EvaluateToGpuValues_Params, .pHostObject = host_,
      .pCounterDataImage = counter_data.data(), .counterDataImageSize = counter_data.size(), .rangeIndex = 0,
      .ppMetricNames = names_.data(), .numMetrics = names_.size(), .pMetricValues = values.data());
  COALESCE_CHECK(cuptiProfilerHostEvaluateToGpuValues, &evaluation);
  std::map<std::string_view, double> value;
  for (std::size_t i = 0; i < names_.size(); ++i) value[names_[i]] = values[i];

  CounterSample sample;
  for (const AccessMetrics& metrics : access_metrics) {
    // CUPTI gives NaN, and no error, for a kernel that it could not patch.
    if (metrics.required && !std::isfinite(value[metrics.bytes])) {
      throw std::runtime_error("CUPTI could not count its accesses");
    }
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
    if (value.contains(metric.name) && std::isfinite(value[metric.name]))
      sample.busy[metric.unit] = value[metric.name];
  }
  return sample;
}

}  // namespace coalesce
