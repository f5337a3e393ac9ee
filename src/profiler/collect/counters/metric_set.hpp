#pragma once

#include <cupti_profiler_host.h>

#include <cstdint>
#include <string>
#include <vector>

#include "recording/counter_sample.hpp"

namespace coalesce {

// Counting accesses needs patched code, which cannot be timed, so the two take a pass each.
enum class Passes { accesses, timing, both };

// The metrics that are read on one kind of chip, scheduled into passes. Building it needs no context.
class MetricSet {
 public:
  MetricSet(const std::string& chip, Passes passes);
  ~MetricSet();
  MetricSet(const MetricSet&) = delete;
  MetricSet& operator=(const MetricSet&) = delete;

  const std::vector<std::uint8_t>& config() const { return config_; }
  std::vector<const char*>& names() { return names_; }  // CUPTI asks for a mutable array

  // Of the first range in the counter data.
  CounterSample evaluate(const std::vector<std::uint8_t>& counter_data);

 private:
  void add_access_metrics();
  void add_timing_metrics();
  bool add_if_known(const char* name);
  void schedule(std::size_t first);

  CUpti_Profiler_Host_Object* host_ = nullptr;
  std::vector<const char*> names_;
  std::vector<std::uint8_t> config_;
};

}  // namespace coalesce
