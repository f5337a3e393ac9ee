#include "collect/cupti/metric_config.hpp"

#include <cmath>

namespace coalesce {

void MetricConfig::Deinitialize::operator()(CUpti_Profiler_Host_Object* host) const {
  auto end = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params, pHostObject, .pHostObject = host);
  cupti.cuptiProfilerHostDeinitialize(&end);
}

MetricConfig::MetricConfig(const std::string& chip, CUpti_ProfilerType type,
                           const std::vector<std::vector<const char*>>& groups) {
  auto start = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_Initialize_Params, pHostObject, .profilerType = type,
                                     .pChipName = chip.c_str());
  COALESCE_CHECK_CUPTI(cuptiProfilerHostInitialize, &start);
  host_.reset(start.pHostObject);

  for (const auto& group : groups) {
    const std::size_t first = names_.size();
    for (const char* name : group) {
      auto query = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params, metricType,
                                         .pHostObject = host_.get(), .pMetricName = name);
      if (cupti.cuptiProfilerHostGetMetricProperties(&query) == CUPTI_SUCCESS) names_.push_back(name);
    }
    // Added one by one, the patched-code metrics would all come back with one value, and no error.
    auto add = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics,
                                     .pHostObject = host_.get(), .ppMetricNames = names_.data() + first,
                                     .numMetrics = names_.size() - first);
    COALESCE_CHECK_CUPTI(cuptiProfilerHostConfigAddMetrics, &add);
  }

  auto size = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize,
                                    .pHostObject = host_.get());
  COALESCE_CHECK_CUPTI(cuptiProfilerHostGetConfigImageSize, &size);
  image_.resize(size.configImageSize);
  auto image = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage,
                                     .pHostObject = host_.get(), .configImageSize = image_.size(),
                                     .pConfigImage = image_.data());
  COALESCE_CHECK_CUPTI(cuptiProfilerHostGetConfigImage, &image);
  auto count = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses,
                                     .configImageSize = image_.size(), .pConfigImage = image_.data());
  COALESCE_CHECK_CUPTI(cuptiProfilerHostGetNumOfPasses, &count);
  passes_ = count.numOfPasses;
}

MetricConfig MetricConfig::in_one_pass(const std::string& chip, CUpti_ProfilerType type,
                                       std::vector<const char*> metrics) {
  for (; !metrics.empty(); metrics.pop_back()) {
    MetricConfig config(chip, type, {metrics});
    if (config.passes() == 1) return config;
  }
  throw CuptiError(CUPTI_ERROR_NOT_SUPPORTED, "scheduling one pass");
}

std::map<std::string_view, double> MetricConfig::evaluate(const std::vector<std::uint8_t>& counter_data,
                                                          std::size_t index) {
  std::vector<double> values(names_.size());
  auto evaluation = COALESCE_CUPTI_PARAMS(
      CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues, .pHostObject = host_.get(),
      .pCounterDataImage = counter_data.data(), .counterDataImageSize = counter_data.size(),
      .rangeIndex = index, .ppMetricNames = names_.data(), .numMetrics = names_.size(),
      .pMetricValues = values.data());
  COALESCE_CHECK_CUPTI(cuptiProfilerHostEvaluateToGpuValues, &evaluation);
  std::map<std::string_view, double> known;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (std::isfinite(values[i])) known[names_[i]] = values[i];
  }
  return known;
}

}  // namespace coalesce
