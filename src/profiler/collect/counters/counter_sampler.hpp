#pragma once

#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "collect/counters/range_profiler.hpp"
#include "collect/policy/counter_lease.hpp"
#include "collect/policy/launch_gate.hpp"
#include "collect/tracking/sampler.hpp"
#include "recording/journal.hpp"
#include "recording/session.hpp"

namespace coalesce {

class CounterSampler final : public Sampler {
 public:
  CounterSampler(const SessionSettings& settings, JournalWriter& journal, LaunchGate& gate);

  // Starts CUPTI's slow host-side set-up on a thread, so that it overlaps the program's own start.
  void warm_up();

  void prepare(const SampledLaunch& sample) override;
  void begin(const SampledLaunch& sample) override;
  void end(const SampledLaunch& sample, bool completed) override;
  void context_ending(CUcontext context) override;

 private:
  struct Gpu {
    explicit Gpu(CUdevice device);
    void release();

    CounterLease lease;
    std::optional<RangeProfiler> profiler;
    std::uint64_t launches_at_last_sample = 0;
    bool is_unavailable = false;
  };

  MetricSet& metrics_for(CUdevice device);
  void take_counters(Gpu& gpu, CUcontext context, CUdevice device);
  void release_when_asked_or_idle();

  JournalWriter& journal_;
  LaunchGate& gate_;
  std::shared_future<void> warmed_up_;
  std::map<std::string, MetricSet> metrics_by_chip_;
  std::recursive_mutex gpus_mutex_;
  std::map<CUdevice, Gpu> gpus_;
  std::once_flag sharing_started_;
};

}  // namespace coalesce
