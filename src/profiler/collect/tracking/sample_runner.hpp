#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "collect/policy/launch_gate.hpp"
#include "collect/tracking/failure_watch.hpp"
#include "collect/tracking/kernel_registry.hpp"
#include "collect/tracking/sampler.hpp"

namespace coalesce {

// Takes one launch through an engine, or says why it cannot. The caller has closed the gate.
class SampleRunner {
 public:
  SampleRunner(const SessionSettings& settings, JournalWriter& journal, KernelRegistry& kernels,
               FailureWatch& failures, StreamActivity& activity, Sampler& sampler);

  // Why this kernel must run untouched, or null. Its code must be loaded.
  const char* why_unsafe(const KernelEntry& kernel, const KernelCall& call);

  // Waits for earlier work in the current context. Returns why nothing can be sampled now, or null.
  const char* why_not_idle();

  // True if the launch that follows is being sampled, in which case finish must follow it.
  bool start(KernelEntry& kernel, std::uint64_t ordinal, const KernelCall& call);
  void finish(CUresult launch_status);

 private:
  struct Open {
    KernelEntry* kernel;
    KernelCall call;
    SampledLaunch sample;
    double started;
  };

  bool begin(KernelEntry& kernel, std::uint64_t ordinal, const KernelCall& call);
  std::uint32_t journal_id(CUdevice device);

  const SessionSettings& settings_;
  JournalWriter& journal_;
  KernelRegistry& kernels_;
  FailureWatch& failures_;
  StreamActivity& activity_;
  Sampler& sampler_;
  std::map<CUdevice, std::uint32_t> device_ids_;
  std::optional<Open> open_;
  bool gave_up_waiting_ = false;
};

}  // namespace coalesce
