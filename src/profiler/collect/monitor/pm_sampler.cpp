#include "collect/monitor/pm_sampler.hpp"

#include <thread>

#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"

namespace coalesce {
namespace {

constexpr std::chrono::nanoseconds interval{500'000};
constexpr std::size_t buffer_bytes = 16U << 20U;
constexpr std::uint32_t samples_per_decode = 64;

}  // namespace

void PmSampler::Disable::operator()(CUpti_PmSampling_Object* sampler) const {
  auto disable =
      COALESCE_CUPTI_PARAMS(CUpti_PmSampling_Disable_Params, pPmSamplingObject, .pPmSamplingObject = sampler);
  cupti.cuptiPmSamplingDisable(&disable);
}

PmSampler::PmSampler(CUdevice device)
    : metrics_(MetricConfig::in_one_pass(chip_of(device), CUPTI_PROFILER_TYPE_PM_SAMPLING, pm_metrics())) {
  Trace trace;
  auto enable = COALESCE_CUPTI_PARAMS(CUpti_PmSampling_Enable_Params, pPmSamplingObject,
                                      .deviceIndex = static_cast<std::size_t>(device));
  COALESCE_CHECK_CUPTI(cuptiPmSamplingEnable, &enable);
  sampler_.reset(enable.pPmSamplingObject);
  trace.step("monitor: enable");

  // Turing and GA100 take the interval only in cycles of a clock that runs at a little over 1 GHz.
  const bool counts_cycles = describe_device(device).architecture <= 80;
  auto config = COALESCE_CUPTI_PARAMS(
      CUpti_PmSampling_SetConfig_Params, triggerMode, .pPmSamplingObject = sampler_.get(),
      .configSize = metrics_.image().size(), .pConfig = metrics_.image().data(),
      .hardwareBufferSize = buffer_bytes, .samplingInterval = interval.count(),
      .triggerMode = counts_cycles ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
                                   : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);
  COALESCE_CHECK_CUPTI(cuptiPmSamplingSetConfig, &config);
  trace.step("monitor: configure");

  auto size =
      COALESCE_CUPTI_PARAMS(CUpti_PmSampling_GetCounterDataSize_Params, counterDataSize,
                            .pPmSamplingObject = sampler_.get(), .pMetricNames = metrics_.names().data(),
                            .numMetrics = metrics_.names().size(), .maxSamples = samples_per_decode);
  COALESCE_CHECK_CUPTI(cuptiPmSamplingGetCounterDataSize, &size);
  counter_data_.resize(size.counterDataSize);
  trace.step("monitor: size the results");
}

void PmSampler::start() {
  auto start = COALESCE_CUPTI_PARAMS(CUpti_PmSampling_Start_Params, pPmSamplingObject,
                                     .pPmSamplingObject = sampler_.get());
  COALESCE_CHECK_CUPTI(cuptiPmSamplingStart, &start);
  series_.emplace();
  std::this_thread::sleep_for(2 * interval + interval / 5);
}

std::optional<PmSeries> PmSampler::stop() {
  Trace trace;
  std::this_thread::sleep_for(interval + interval / 5);
  auto stop = COALESCE_CUPTI_PARAMS(CUpti_PmSampling_Stop_Params, pPmSamplingObject,
                                    .pPmSamplingObject = sampler_.get());
  COALESCE_CHECK_CUPTI(cuptiPmSamplingStop, &stop);
  trace.step("monitor: stop");
  drain();
  trace.step("monitor: decode");
  return series_;
}

void PmSampler::drain() {
  for (bool has_more = series_.has_value(); has_more;) {
    auto clear =
        COALESCE_CUPTI_PARAMS(CUpti_PmSampling_CounterDataImage_Initialize_Params, pCounterData,
                              .pPmSamplingObject = sampler_.get(), .counterDataSize = counter_data_.size(),
                              .pCounterData = counter_data_.data());
    COALESCE_CHECK_CUPTI(cuptiPmSamplingCounterDataImageInitialize, &clear);
    auto decode = COALESCE_CUPTI_PARAMS(
        CUpti_PmSampling_DecodeData_Params, overflow, .pPmSamplingObject = sampler_.get(),
        .pCounterDataImage = counter_data_.data(), .counterDataImageSize = counter_data_.size());
    const CUptiResult status = cupti.cuptiPmSamplingDecodeData(&decode);
    if (status == CUPTI_ERROR_OUT_OF_MEMORY || decode.overflow != 0) return series_.reset();
    check(status, "cuptiPmSamplingDecodeData");
    auto info = COALESCE_CUPTI_PARAMS(CUpti_PmSampling_GetCounterDataInfo_Params, numCompletedSamples,
                                      .pCounterDataImage = counter_data_.data(),
                                      .counterDataImageSize = counter_data_.size());
    COALESCE_CHECK_CUPTI(cuptiPmSamplingGetCounterDataInfo, &info);
    for (std::size_t i = 0; i < info.numCompletedSamples; ++i)
      series_->add(metrics_.evaluate(counter_data_, i));
    has_more = decode.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
  }
}

}  // namespace coalesce
