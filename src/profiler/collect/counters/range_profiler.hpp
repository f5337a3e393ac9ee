#pragma once

#include "collect/cupti/metric_config.hpp"

namespace coalesce {

// CUPTI's Range Profiler on one context. While it exists, this process holds the GPU's counters.
// It keeps one set of metrics: given another, CUPTI replays kernels without restoring their memory.
class RangeProfiler {
 public:
  RangeProfiler(CUcontext context, MetricConfig& metrics);
  ~RangeProfiler();
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;

  CUcontext context() const { return context_; }
  const MetricConfig& metrics() const { return metrics_; }

  // The launch between these two runs once for each pass.
  void start();
  void stop();

  std::map<std::string_view, double> read();

 private:
  void configure();
  void disable();

  CUcontext context_;
  MetricConfig& metrics_;
  bool marks_range_ = !cupti_sees_launches();  // which allows one pass only
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::vector<std::uint8_t> counter_data_;
};

}  // namespace coalesce
