#include "collect/counters/range_profiler.hpp"

#include "collect/driver/trace.hpp"

namespace coalesce {

RangeProfiler::RangeProfiler(CUcontext context, MetricConfig& metrics)
    : context_(context), metrics_(metrics) {
  Trace trace;
  auto enable =
      COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject, .ctx = context);
  COALESCE_CHECK_CUPTI(cuptiRangeProfilerEnable, &enable);
  profiler_ = enable.pRangeProfilerObject;
  trace.step("  enable the profiler");
  try {
    auto size = COALESCE_CUPTI_PARAMS(
        CUpti_RangeProfiler_GetCounterDataSize_Params, counterDataSize, .pRangeProfilerObject = profiler_,
        .pMetricNames = metrics.names().data(), .numMetrics = metrics.names().size(), .maxNumOfRanges = 1,
        .maxNumRangeTreeNodes = 1);
    COALESCE_CHECK_CUPTI(cuptiRangeProfilerGetCounterDataSize, &size);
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
  auto disable = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_Disable_Params, pRangeProfilerObject,
                                       .pRangeProfilerObject = profiler_);
  cupti.cuptiRangeProfilerDisable(&disable);
  trace.step("  disable the profiler");
}

void RangeProfiler::configure() {
  auto clear = COALESCE_CUPTI_PARAMS(
      CUpti_RangeProfiler_CounterDataImage_Initialize_Params, pCounterData, .pRangeProfilerObject = profiler_,
      .counterDataSize = counter_data_.size(), .pCounterData = counter_data_.data());
  COALESCE_CHECK_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, &clear);
  auto config = COALESCE_CUPTI_PARAMS(
      CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel, .pRangeProfilerObject = profiler_,
      .configSize = metrics_.image().size(), .pConfig = metrics_.image().data(),
      .counterDataImageSize = counter_data_.size(), .pCounterDataImage = counter_data_.data(),
      .range = marks_range_ ? CUPTI_UserRange : CUPTI_AutoRange,
      .replayMode = marks_range_ ? CUPTI_UserReplay : CUPTI_KernelReplay, .maxRangesPerPass = 1,
      .numNestingLevels = 1, .minNestingLevel = 1, .passIndex = 0, .targetNestingLevel = 1);
  COALESCE_CHECK_CUPTI(cuptiRangeProfilerSetConfig, &config);
}

void RangeProfiler::start() {
  configure();
  auto start = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params, pRangeProfilerObject,
                                     .pRangeProfilerObject = profiler_);
  COALESCE_CHECK_CUPTI(cuptiRangeProfilerStart, &start);
  auto push = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_PushRange_Params, pRangeName,
                                    .pRangeProfilerObject = profiler_, .pRangeName = "launch");
  if (marks_range_) COALESCE_CHECK_CUPTI(cuptiRangeProfilerPushRange, &push);
}

void RangeProfiler::stop() {
  auto pop = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_PopRange_Params, pRangeProfilerObject,
                                   .pRangeProfilerObject = profiler_);
  if (marks_range_) COALESCE_CHECK_CUPTI(cuptiRangeProfilerPopRange, &pop);
  auto stop = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params, isAllPassSubmitted,
                                    .pRangeProfilerObject = profiler_);
  COALESCE_CHECK_CUPTI(cuptiRangeProfilerStop, &stop);
  auto decode = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_DecodeData_Params, numOfRangeDropped,
                                      .pRangeProfilerObject = profiler_);
  COALESCE_CHECK_CUPTI(cuptiRangeProfilerDecodeData, &decode);
}

std::map<std::string_view, double> RangeProfiler::read() {
  auto info = COALESCE_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params, numTotalRanges,
                                    .pCounterDataImage = counter_data_.data(),
                                    .counterDataImageSize = counter_data_.size());
  COALESCE_CHECK_CUPTI(cuptiRangeProfilerGetCounterDataInfo, &info);
  if (info.numTotalRanges != 1) throw std::runtime_error("CUPTI returned no counters for it");
  return metrics_.evaluate(counter_data_, 0);
}

}  // namespace coalesce
