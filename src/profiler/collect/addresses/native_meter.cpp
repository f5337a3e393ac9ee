#include "collect/addresses/native_meter.hpp"

#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"

namespace coalesce {

void NativeMeter::begin(const SampledLaunch& sample, bool wants_counts) noexcept {
  Trace trace;
  result_.reset();
  timing_.reset();
  shared_.guarded([&] {
    constexpr double seconds_of_a_ready_monitor = 3e-3;
    const double asked = monotonic_seconds();
    if (wants_counts) monitor_.start(uuid_of(sample.device));
    seconds_waited_ = std::max(0.0, monotonic_seconds() - asked - seconds_of_a_ready_monitor);
    trace.step("  start the counters");
    const CurrentContext callers(sample.callers_context);
    timing_ = shared_.timer.begin(sample.context, sample.call.stream);
  });
}

CUresult NativeMeter::hold(const SampledLaunch& sample, const CountedLaunch& launch, CUresult launch_status,
                           double patience_seconds, double most_written_bytes) noexcept {
  Trace trace;
  shared_.guarded([&] {
    const CurrentContext callers(sample.callers_context);
    if (timing_) StreamTimer::end(*timing_);
  });
  const CUresult status = wait_until_idle(sample.context, patience_seconds);
  trace.step("  wait for the native launch");
  shared_.guarded([&] {
    if (timing_ && launch_status == CUDA_SUCCESS && status == CUDA_ERROR_NOT_READY)
      return shared_.timings.adopt({*timing_, launch, shared_.kernels.timing_begins(launch)});
    if (timing_ && (launch_status != CUDA_SUCCESS || status != CUDA_SUCCESS))
      return shared_.timer.discard(*timing_);
    const auto seconds = timing_ ? shared_.timer.read(*timing_) : std::nullopt;
    if (!seconds) return;
    result_ = {*seconds};
    result_->counts = monitor_.stop({*seconds, *seconds + timing_->seconds_to_queue, most_written_bytes});
  });
  monitor_.hang_up();
  trace.step("  stop the counters");
  return status;
}

}  // namespace coalesce
