#pragma once

#include <optional>

#include "collect/monitor/monitor_client.hpp"
#include "collect/tracking/collection.hpp"

namespace coalesce {

// Measures one unpatched launch on an idle GPU: its time by events, and its counts through the monitor.
class NativeMeter {
 public:
  explicit NativeMeter(Collection& collection) : shared_(collection), monitor_(collection.session) {}

  // Before the launch. Never throws, since the program's memory may have been put back already.
  void begin(const SampledLaunch& sample, bool wants_counts) noexcept;

  // After it. Returns how the kernel ended, or CUDA_ERROR_NOT_READY if it outlasts `patience_seconds`.
  CUresult hold(const SampledLaunch& sample, double patience_seconds, double most_written_bytes) noexcept;

  // What the last hold found.
  const std::optional<NativeLaunch>& result() const { return result_; }

 private:
  Collection& shared_;
  MonitorClient monitor_;
  std::optional<StreamTimer::Timing> timing_;
  std::optional<NativeLaunch> result_;
};

}  // namespace coalesce
