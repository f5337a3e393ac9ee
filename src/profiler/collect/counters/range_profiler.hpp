#pragma once

#include <cupti_range_profiler.h>

#include "collect/counters/metric_set.hpp"

namespace coalesce {

// CUPTI's Range Profiler on one context. While it exists, this process holds the GPU's counters.
// It keeps one set of metrics: given another, CUPTI replays kernels without restoring their memory.
class RangeProfiler {
 public:
  RangeProfiler(CUcontext context, MetricSet& metrics);
  ~RangeProfiler();
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;

  CUcontext context() const { return context_; }
  const MetricSet& metrics() const { return metrics_; }

  // The launch between these two is replayed once for each pass.
  void start();
  void stop();

  CounterSample read();

 private:
  void configure();
  void disable();

  CUcontext context_;
  MetricSet& metrics_;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::vector<std::uint8_t> counter_data_;
};

}  // namespace coalesce
