#pragma once

#include <cupti.h>
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <cstddef>
#include <optional>

#include "collect/driver/entry_points.hpp"
#include "recording/recording.hpp"

// clang-format off
#define COALESCE_CUPTI_CALLS(X) \
  X(cuptiGetResultString) X(cuptiSubscribe) X(cuptiEnableCallback) X(cuptiProfilerInitialize) \
  X(cuptiProfilerDeviceSupported) X(cuptiDeviceGetChipName) X(cuptiProfilerHostInitialize) \
  X(cuptiProfilerHostDeinitialize) X(cuptiProfilerHostGetMetricProperties) \
  X(cuptiProfilerHostConfigAddMetrics) X(cuptiProfilerHostGetConfigImageSize) \
  X(cuptiProfilerHostGetConfigImage) X(cuptiProfilerHostGetNumOfPasses) \
  X(cuptiProfilerHostEvaluateToGpuValues) X(cuptiRangeProfilerEnable) X(cuptiRangeProfilerDisable) \
  X(cuptiRangeProfilerGetCounterDataSize) X(cuptiRangeProfilerCounterDataImageInitialize) \
  X(cuptiRangeProfilerSetConfig) X(cuptiRangeProfilerStart) X(cuptiRangeProfilerStop) \
  X(cuptiRangeProfilerDecodeData) X(cuptiRangeProfilerGetCounterDataInfo) X(cuptiPmSamplingEnable) \
  X(cuptiPmSamplingDisable) X(cuptiPmSamplingSetConfig) X(cuptiPmSamplingGetCounterDataSize) \
  X(cuptiPmSamplingCounterDataImageInitialize) X(cuptiPmSamplingStart) X(cuptiPmSamplingStop) \
  X(cuptiPmSamplingDecodeData) X(cuptiPmSamplingGetCounterDataInfo) X(cuptiGetVersion) \
  X(cuptiRangeProfilerPushRange) X(cuptiRangeProfilerPopRange)
// clang-format on

#define COALESCE_CHECK_CUPTI(function, ...) check(cupti.function(__VA_ARGS__), #function)

// CUPTI's parameter blocks carry their own size. They grow from release to release, and a library refuses one
// that is newer than itself, so each use names the last member that CUDA 12.6 has.
#define COALESCE_CUPTI_PARAMS(Type, last, ...) \
  Type { .structSize = offsetof(Type, last) + sizeof(decltype(Type::last)) __VA_OPT__(, ) __VA_ARGS__ }

namespace coalesce {

struct Cupti {
  COALESCE_CUPTI_CALLS(COALESCE_TABLE_MEMBER)
};

inline Cupti cupti;

// Fills the table, from the program's own copy if it has loaded one. Throws EngineUnavailable.
void load_cupti();

class CuptiError : public std::runtime_error {
 public:
  CuptiError(CUptiResult result, const char* call);

  CUptiResult status;
};

void check(CUptiResult status, const char* call);

// Why a GPU's counters cannot be had. The kind of machine says more than the error does.
Note explain(const CuptiError& error, CUdevice device);

// CUPTI 12 sees no launch under a driver for CUDA 13, so it neither makes a range of one nor replays it.
bool cupti_sees_launches();

void load_cupti_helpers();
void start_cupti_profiler();
std::string chip_of(CUdevice device);

}  // namespace coalesce
