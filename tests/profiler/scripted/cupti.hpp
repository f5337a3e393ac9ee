#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "collect/cupti/cupti.hpp"
#include "profiler/scripted/script.hpp"

// Like CUPTI 12.6, it refuses a parameter block above the size that release gave it.
#define SCRIPT_CUPTI(name, most_bytes, ...)                                 \
  SCRIPT(coalesce::cupti, name, [this](auto* p) {                           \
    if (p->structSize > (most_bytes)) return CUPTI_ERROR_INVALID_PARAMETER; \
    __VA_ARGS__;                                                            \
    return refused_call == #name ? refusal : CUPTI_SUCCESS;                 \
  })

namespace scripted {

// Every metric reads 32. Those of patched code take a pass of their own.
struct Cupti {
  Cupti() {
    SCRIPT(coalesce::cupti, cuptiGetResultString, [](auto, const char** text) { *text = "SCRIPTED_ERROR"; });
    SCRIPT(coalesce::cupti, cuptiGetVersion, [this](auto* number) { *number = version; });
    SCRIPT_CUPTI(cuptiProfilerInitialize, 16);
    SCRIPT_CUPTI(cuptiDeviceGetChipName, 32, p->pChipName = "scripted");
    SCRIPT_CUPTI(cuptiProfilerDeviceSupported, 52, describe(*p));
    script_host();
    script_range_profiler();
    script_pm_sampling();
  }

  std::uint32_t version = 130001;
  bool sees_launches = true;
  std::string refused_call;
  CUptiResult refusal = CUPTI_ERROR_NOT_SUPPORTED;
  CUpti_Profiler_Support_Level CUpti_Profiler_DeviceSupported_Params::* obstacle = nullptr;
  std::string lacks = "none";  // the metrics that begin with this
  std::string not_a_number = "none";
  bool is_counting = false;
  int passes = 0;  // of the metrics that are being counted
  std::vector<std::size_t> sampled_devices;
  std::atomic<int> decodes = 0;
  int overflowing_decode = 0;

 private:
  void describe(CUpti_Profiler_DeviceSupported_Params& support) const {
    if (obstacle != nullptr) support.*obstacle = CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED;
  }

  void script_host() {
    SCRIPT_CUPTI(cuptiProfilerHostInitialize, 48, kinds_of_metric_.clear());
    SCRIPT_CUPTI(cuptiProfilerHostDeinitialize, 24);
    SCRIPT_CUPTI(
        cuptiProfilerHostGetMetricProperties, 60,
        if (std::string_view(p->pMetricName).starts_with(lacks)) return CUPTI_ERROR_INVALID_METRIC_NAME);
    SCRIPT_CUPTI(cuptiProfilerHostConfigAddMetrics, 40, add_metrics({p->ppMetricNames, p->numMetrics}));
    SCRIPT_CUPTI(cuptiProfilerHostGetConfigImageSize, 32, p->configImageSize = kinds_of_metric_.size());
    SCRIPT_CUPTI(cuptiProfilerHostGetConfigImage, 40);
    SCRIPT_CUPTI(cuptiProfilerHostGetNumOfPasses, 40, p->numOfPasses = p->configImageSize);
    SCRIPT_CUPTI(cuptiProfilerHostEvaluateToGpuValues, 72, evaluate(*p));
  }

  void add_metrics(std::span<const char*> names) {
    for (const std::string_view name : names) kinds_of_metric_.insert(name.starts_with("smsp__sass"));
  }

  // The second of a series of samples comes before the launch.
  void evaluate(const CUpti_Profiler_Host_EvaluateToGpuValues_Params& asked) const {
    for (std::size_t i = 0; i < asked.numMetrics; ++i) {
      const bool is_unknown = std::string_view(asked.ppMetricNames[i]).starts_with(not_a_number);
      asked.pMetricValues[i] = is_unknown ? std::nan("") : asked.rangeIndex == 1 ? 0 : 32;
    }
  }

  void script_range_profiler() {
    SCRIPT_CUPTI(cuptiRangeProfilerEnable, 32);
    SCRIPT_CUPTI(cuptiRangeProfilerDisable, 24, is_counting = false);
    SCRIPT_CUPTI(cuptiRangeProfilerGetCounterDataSize, 64);
    SCRIPT_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, 40);
    SCRIPT_CUPTI(cuptiRangeProfilerSetConfig, 90, passes = static_cast<int>(p->configSize),
                 ranges_ = p->range == CUPTI_AutoRange && sees_launches);
    SCRIPT_CUPTI(cuptiRangeProfilerPushRange, 32);
    SCRIPT_CUPTI(cuptiRangeProfilerPopRange, 24, ++ranges_);
    SCRIPT_CUPTI(cuptiRangeProfilerStart, 24, is_counting = true);
    SCRIPT_CUPTI(cuptiRangeProfilerStop, 41, is_counting = false);
    SCRIPT_CUPTI(cuptiRangeProfilerDecodeData, 32);
    SCRIPT_CUPTI(cuptiRangeProfilerGetCounterDataInfo, 40, p->numTotalRanges = ranges_);
  }

  void script_pm_sampling() {
    SCRIPT_CUPTI(cuptiPmSamplingEnable, 32, sampled_devices.push_back(p->deviceIndex));
    SCRIPT_CUPTI(cuptiPmSamplingDisable, 24);
    SCRIPT_CUPTI(cuptiPmSamplingSetConfig, 60);
    SCRIPT_CUPTI(cuptiPmSamplingGetCounterDataSize, 56);
    SCRIPT_CUPTI(cuptiPmSamplingCounterDataImageInitialize, 40);
    SCRIPT_CUPTI(cuptiPmSamplingStart, 24, samples_left_ = 4);
    SCRIPT_CUPTI(cuptiPmSamplingStop, 24);
    SCRIPT_CUPTI(cuptiPmSamplingDecodeData, 45,
                 if (++decodes == overflowing_decode) return CUPTI_ERROR_OUT_OF_MEMORY);
    SCRIPT_CUPTI(cuptiPmSamplingGetCounterDataInfo, 56,
                 p->numCompletedSamples = std::exchange(samples_left_, 0));
  }

  std::size_t ranges_ = 0;
  std::size_t samples_left_ = 0;
  std::set<bool> kinds_of_metric_;
};

}  // namespace scripted
