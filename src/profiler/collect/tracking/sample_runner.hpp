#pragma once

#include <map>
#include <optional>

#include "collect/tracking/collection.hpp"

namespace coalesce {

// Takes one launch through an engine, or says why it cannot. The caller has closed the gate.
class SampleRunner {
 public:
  SampleRunner(Collection& collection, Sampler& sampler) : shared_(collection), sampler_(sampler) {}

  // Waits for earlier work in the current context, and readies the timer. Returns why it could not, or null.
  const char* drain_context(double most_patience = QueuedWork::longest_patience);

  // True if finish must follow the launch, and may then change what the program's call returns.
  bool start(CountedLaunch& launch, const KernelCall& call);
  void finish(CUresult& launch_status);

 private:
  struct Open {
    CountedLaunch launch;
    SampledLaunch sample;
    double idle_since = 0;
    double started = 0;
    CUresult failure = CUDA_SUCCESS;  // of a SampleFailed
  };

  bool begin(const CountedLaunch& launch, const KernelCall& call);
  bool may_begin(const CountedLaunch& launch, const SampledLaunch& sample);
  bool begin_engine(Open open);

  // Returns for how long the GPU has run the program's launch.
  double conclude(const Open& open, CUresult launch_status);
  std::uint32_t journal_id(CUdevice device);

  Collection& shared_;
  Sampler& sampler_;
  std::map<CUdevice, std::uint32_t> device_ids_;
  std::optional<Open> open_;
};

}  // namespace coalesce
