#include "collect/addresses/native_meter.hpp"

#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"

namespace coalesce {

void NativeMeter::begin(const SampledLaunch& sample, bool wants_counts) noexcept {
  Trace trace;
  result_.reset();
  timing_.reset();
  shared_.guarded([&] {
    if (wants_counts) monitor_.start(uuid_of(sample.device));
    trace.step("  start the counters");
    timing_ = shared_.timer.begin(sample.context, sample.call.stream);
  });
}

CUresult NativeMeter::hold(const SampledLaunch& sample, double patience_seconds,
                           double most_written_bytes) noexcept {
  Trace trace;
  if (timing_) StreamTimer::end(*timing_);
  const CUresult status = wait_until_idle(sample.context, patience_seconds);
  trace.step("  wait for the native launch");
  shared_.guarded([&] {
    if (timing_ && status != CUDA_SUCCESS) shared_.timer.discard(*timing_);
    const auto seconds = timing_ && status == CUDA_SUCCESS ? shared_.timer.read(*timing_) : std::nullopt;
    if (!seconds) return;
    result_ = {*seconds};
    result_->counts = monitor_.stop({*seconds, *seconds + timing_->seconds_to_queue, most_written_bytes});
  });
  monitor_.hang_up();
  trace.step("  stop the counters");
  return status;
}

}  // namespace coalesce
