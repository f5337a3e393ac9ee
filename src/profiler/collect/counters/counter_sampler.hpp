#pragma once

#include <unistd.h>

#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "collect/counters/range_profiler.hpp"
#include "collect/policy/counter_lease.hpp"
#include "collect/tracking/sampler.hpp"
#include "recording/journal.hpp"
#include "recording/session.hpp"

namespace coalesce {

class CounterSampler final : public Sampler {
 public:
  CounterSampler(const SessionSettings& settings, JournalWriter& journal, StreamActivity& activity);

  // Starts CUPTI's slow host-side set-up on a thread, so that it overlaps the program's own start.
  void warm_up();

  void prepare(const SampledLaunch& sample) override;
  void begin(const SampledLaunch& sample) override;
  bool end(const SampledLaunch& sample, bool completed) override;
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

  MetricSet& metrics_for(CUdevice device, Passes passes);
  void take_counters(Gpu& gpu, const SampledLaunch& sample);
  void release_when_asked();
  void stop_background_work();

  JournalWriter& journal_;
  StreamActivity& activity_;
  pid_t owner_ = getpid();
  std::shared_future<void> warmed_up_;
  std::map<std::pair<std::string, Passes>, MetricSet> metrics_by_chip_;
  Passes passes_ = Passes::both;  // of the sample in progress
  std::recursive_timed_mutex gpus_mutex_;
  std::map<CUdevice, Gpu> gpus_;
  std::once_flag sharing_started_;
};

}  // namespace coalesce
