#include "collect/counters/range_profiler.hpp"

#include "collect/counters/cupti_error.hpp"
#include "collect/tracking/driver.hpp"
#include "collect/tracking/trace.hpp"

namespace coalesce {

RangeProfiler::RangeProfiler(CUcontext context, MetricSet& metrics) : context_(context), metrics_(metrics) {
  Trace trace;
  auto enable = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_Enable_Params, .ctx = context);
  COALESCE_CHECK(cuptiRangeProfilerEnable, &enable);
  profiler_ = enable.pRangeProfilerObject;
  trace.step("  enable the profiler");
  try {
    auto size = COALESCE_CUPTI_PARAMS(
        CUpti_RangeProfiler_GetCounterDataSize_Params, .pRangeProfilerObject = profiler_,
        .pMetricNames = metrics.names().data(), .numMetrics = metrics.names().size(), .maxNumOfRanges = 1,
        .maxNumRangeTreeNodes = 1);
    COALESCE_CHECK(cuptiRangeProfilerGetCounterDataSize, &size);
    counter_data_.resize(size.counterDataSize);
    // The first start is the slow one, and the one that finds out whether the counters can be had.
    start();
    stop();
    trace.step("  take the counters");
  } catch (...) {
    disable();
    throw;
  }
}

RangeProfiler::~RangeProfiler() { disable(); }

void RangeProfiler::disable() {
  Trace trace;
  auto disable = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler_);
  cuptiRangeProfilerDisable(&disable);
  trace.step("  disable the profiler");
}

void RangeProfiler::configure() {
  auto clear = COALESCE_CUPTI_PARAMS(
      CUpti_RangeProfiler_CounterDataImage_Initialize_Params, .pRangeProfilerObject = profiler_,
      .counterDataSize = counter_data_.size(), .pCounterData = counter_data_.data());
  COALESCE_CHECK(cuptiRangeProfilerCounterDataImageInitialize, &clear);
  auto config = COALESCE_CUPTI_PARAMS(
      CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler_,
      .configSize = metrics_.config().size(), .pConfig = metrics_.config().data(),
      .counterDataImageSize = counter_data_.size(), .pCounterDataImage = counter_data_.data(),
      .range = CUPTI_AutoRange, .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = 1,
      .numNestingLevels = 1, .minNestingLevel = 1, .passIndex = 0, .targetNestingLevel = 1);
  COALESCE_CHECK(cuptiRangeProfilerSetConfig, &config);
}

void RangeProfiler::start() {
  configure();
  auto start = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler_);
  COALESCE_CHECK(cuptiRangeProfilerStart, &start);
}

void RangeProfiler::stop() {
  auto stop = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler_);
  COALESCE_CHECK(cuptiRangeProfilerStop, &stop);
  auto decode =
      COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_DecodeData_Params, .pRangeProfilerObject = profiler_);
  COALESCE_CHECK(cuptiRangeProfilerDecodeData, &decode);
}

CounterSample RangeProfiler::read() {
  auto info = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params,
                                    .pCounterDataImage = counter_data_.data(),
                                    .counterDataImageSize = counter_data_.size());
  COALESCE_CHECK(cuptiRangeProfilerGetCounterDataInfo, &info);
  if (info.numTotalRanges != 1) throw std::runtime_error("CUPTI returned no counters for it");
  return metrics_.evaluate(counter_data_);
}

}  // namespace coalesce
