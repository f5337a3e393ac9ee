#include "collect/counters/metric_set.hpp"

#include <cupti_target.h>

#include <array>
#include <cmath>
#include <cstring>
#include <map>

#include "collect/counters/cupti_error.hpp"
#include "collect/tracking/driver.hpp"

namespace coalesce {
namespace {

// These come from one pass of patched code. Bytes per sector is Nsight Compute's efficiency metric.
struct AccessMetrics {
  Counted CounterSample::* total;
  bool required;
  const char* requests;
  const char* bytes;
  const char* bytes_per_sector;
};

#define COALESCE_ACCESS_METRICS(instruction, operation)                                   \
  "smsp__sass_inst_executed_op_" instruction ".sum",                                       \
      "smsp__sass_data_bytes_mem_global_op_" operation ".sum",                             \
      "smsp__sass_average_data_bytes_per_sector_mem_global_op_" operation ".ratio"

constexpr std::array access_metrics{
    AccessMetrics{&CounterSample::load, true, COALESCE_ACCESS_METRICS("global_ld", "ld")},
    AccessMetrics{&CounterSample::store, true, COALESCE_ACCESS_METRICS("global_st", "st")},
    AccessMetrics{&CounterSample::atomic, false, COALESCE_ACCESS_METRICS("global_atom", "atom")},
    AccessMetrics{&CounterSample::atomic, false, COALESCE_ACCESS_METRICS("global_red", "red")},
    AccessMetrics{&CounterSample::async_load, false, COALESCE_ACCESS_METRICS("ldgsts", "ldgsts")},
};

constexpr const char* duration = "gpu__time_duration.sum";
constexpr const char* dram_read = "dram__bytes_read.sum";
constexpr const char* dram_written = "dram__bytes_write.sum";

std::vector<const char*>& extra() {  // TEMP
  static std::vector<const char*> names = [] {
    std::vector<const char*> v;
    if (const char* e = getenv("COALESCE_EXTRA")) for (char* t = strtok(strdup(e), ","); t; t = strtok(nullptr, ",")) v.push_back(t);
    return v;
  }();
  return names;
}

std::uint64_t whole(double value) { return std::isfinite(value) && value > 0 ? std::llround(value) : 0; }

}  // namespace

MetricSet::MetricSet(const std::string& chip) {
  auto start = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_Initialize_Params,
                                     .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip.c_str());
  COALESCE_CHECK(cuptiProfilerHostInitialize, &start);
  host_ = start.pHostObject;

  for (const AccessMetrics& metrics : access_metrics) {
    for (const char* name : {metrics.requests, metrics.bytes, metrics.bytes_per_sector}) {
      if (!try_to_add(name) && metrics.required) throw CuptiError(CUPTI_ERROR_NOT_SUPPORTED, name);
    }
  }
  if (!getenv("COALESCE_ONEPASS")) for (const char* name : {duration, dram_read, dram_written}) try_to_add(name);
  for (const char* name : extra()) if (!try_to_add(name)) fprintf(stderr, "TEMP no metric %s\n", name);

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

bool MetricSet::try_to_add(const char* name) {
  auto add = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = host_,
                                   .ppMetricNames = &name, .numMetrics = 1);
  if (cuptiProfilerHostConfigAddMetrics(&add) != CUPTI_SUCCESS) return false;
  names_.push_back(name);
  return true;
}

CounterSample MetricSet::evaluate(const std::vector<std::uint8_t>& counter_data) {
  std::vector<double> values(names_.size());
  auto evaluation = COALESCE_CUPTI_PARAMS(
      CUpti_Profiler_Host_EvaluateToGpuValues_Params, .pHostObject = host_, .pCounterDataImage = counter_data.data(),
      .counterDataImageSize = counter_data.size(), .rangeIndex = 0, .ppMetricNames = names_.data(),
      .numMetrics = names_.size(), .pMetricValues = values.data());
  COALESCE_CHECK(cuptiProfilerHostEvaluateToGpuValues, &evaluation);
  std::map<std::string_view, double> value;
  for (std::size_t i = 0; i < names_.size(); ++i) value[names_[i]] = values[i];

  CounterSample sample;
  for (const AccessMetrics& metrics : access_metrics) {
    // CUPTI gives NaN, and no error, for a kernel that it could not patch.
    if (metrics.required && !std::isfinite(value[metrics.bytes])) {
      throw std::runtime_error("CUPTI could not count its accesses");
    }
    Counted& total = sample.*metrics.total;
    total.requests += whole(value[metrics.requests]);
    total.bytes += whole(value[metrics.bytes]);
    total.sectors += whole(value[metrics.bytes] / value[metrics.bytes_per_sector]);
  }
  sample.seconds = 1e-9 * static_cast<double>(whole(value[duration]));
  sample.dram_read_bytes = whole(value[dram_read]);
  sample.dram_written_bytes = whole(value[dram_written]);
  for (const char* name : extra()) sample.busy[name] = std::isfinite(value[name]) ? value[name] : -1;
  return sample;
}

}  // namespace coalesce
