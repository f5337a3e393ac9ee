#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "collect/tracking/collection.hpp"

namespace coalesce {

// Takes one launch through an engine, or says why it cannot. The caller has closed the gate.
class SampleRunner {
 public:
  SampleRunner(Collection& collection, Sampler& sampler) : shared_(collection), sampler_(sampler) {}

  // Waits for earlier work in the current context, and readies the timer. Returns why it could not, or null.
  const char* drain_context();

  // True if the launch that follows is being sampled, in which case finish must follow it.
  bool start(CountedLaunch& launch, const KernelCall& call);
  void finish(CUresult& launch_status);

  // A sampled kernel that seemed to wait was let go, and its module is still patched. Safe across threads.
  bool is_in_flight() const { return is_in_flight_; }
  bool shares_module_in_flight(CUfunction handle) const;

  // Ends that sample, if its context is idle or soon will be.
  void try_to_land(bool has_synchronised);
  void land(double patience_seconds);

  void context_ending(CUcontext context);

 private:
  struct Open {
    CountedLaunch launch;
    SampledLaunch sample;
    double started = 0;
    CUevent ended = nullptr;  // only of one that was let go
    bool was_seen_to_end = false;
  };

  bool begin(const CountedLaunch& launch, const KernelCall& call);
  bool may_begin(const CountedLaunch& launch, const SampledLaunch& sample);
  void conclude(Sampler::Ending ending, CUresult run_status, CUresult& launch_status);
  std::uint32_t journal_id(CUdevice device);

  Collection& shared_;
  Sampler& sampler_;
  std::map<CUdevice, std::uint32_t> device_ids_;
  std::optional<Open> open_;
  std::atomic<bool> is_in_flight_ = false;
};

}  // namespace coalesce
