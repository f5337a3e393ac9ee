#pragma once

#include <unistd.h>

#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "collect/counters/metric_set.hpp"
#include "collect/counters/range_profiler.hpp"
#include "collect/policy/counter_lease.hpp"
#include "collect/tracking/sampler.hpp"
#include "recording/journal.hpp"

namespace coalesce {

class CounterSampler final : public Sampler {
 public:
  CounterSampler(JournalWriter& journal, ProgramActivity& activity);

  // Starts CUPTI's slow host-side set-up on a thread, so that it overlaps the program's own start.
  void warm_up();
  void finish_warming_up() const;

  const char* why_unsafe(const SampledLaunch& sample) override;
  void prepare(const SampledLaunch& sample) override;
  Outlook begin(const SampledLaunch& sample) override;
  CUresult hold(const SampledLaunch& sample, const CountedLaunch& launch, CUresult launch_status) override;
  SampleResult end(const SampledLaunch& sample, bool has_run) override;
  void context_ending(CUcontext context) override;

 private:
  struct Gpu {
    explicit Gpu(CUdevice device);
    void release();
    bool release_if_idle();

    CounterLease lease;
    std::optional<RangeProfiler> profiler;

    bool is_unavailable = false;
    bool waited_in_vain = false;
  };

  MetricConfig& metrics_for(CUdevice device, Passes passes);
  void take_counters(Gpu& gpu, const SampledLaunch& sample);
  void release_when_asked();
  void stop_background_work();

  JournalWriter& journal_;
  ProgramActivity& activity_;
  pid_t owner_ = getpid();
  std::shared_future<void> warmed_up_;
  std::map<std::pair<std::string, Passes>, MetricConfig> metrics_by_chip_;
  Passes passes_ = Passes::both;  // of the sample in progress
  std::recursive_timed_mutex gpus_mutex_;
  std::map<CUdevice, Gpu> gpus_;
  std::once_flag sharing_started_;
};

}  // namespace coalesce
