#pragma once

#include <optional>

#include "collect/monitor/monitor_client.hpp"
#include "collect/tracking/collection.hpp"

namespace coalesce {

// Measures one unpatched launch on an idle GPU: its time by events, and its counts through the monitor.
class NativeMeter {
 public:
  explicit NativeMeter(Collection& collection) : shared_(collection), monitor_(collection.session) {}

  const MonitorClient& monitor() const { return monitor_; }

  // Before the launch. Never throws, since the scouts' findings stand without it.
  void begin(const SampledLaunch& sample, bool wants_counts) noexcept;

  // After it. Returns how the kernel ended, or CUDA_ERROR_NOT_READY if it outlasts `patience_seconds`. Its
  // time then comes in later, like that of any other launch.
  CUresult hold(const SampledLaunch& sample, const CountedLaunch& launch, CUresult launch_status,
                double patience_seconds, double most_written_bytes) noexcept;

  // For the monitor to start.
  double seconds_waited() const { return seconds_waited_; }

  // What the last hold found.
  const std::optional<NativeLaunch>& result() const { return result_; }

 private:
  Collection& shared_;
  MonitorClient monitor_;
  std::optional<StreamTimer::Timing> timing_;
  std::optional<NativeLaunch> result_;
  double seconds_waited_ = 0;
};

}  // namespace coalesce
