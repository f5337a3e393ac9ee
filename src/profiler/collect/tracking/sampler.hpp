#pragma once

#include <cuda.h>

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "collect/policy/launch_gate.hpp"
#include "recording/launch.hpp"

namespace coalesce {

struct SampledLaunch {
  CUcontext context = nullptr;
  CUdevice device = 0;
  CUfunction function = nullptr;
  std::uint32_t kernel = 0;  // the journal's id
  std::string symbol;
  Launch launch;
  bool is_follow_up = false;  // the engine asked for this launch, to complete its last sample
};

// What the program has done that bears on whether a launch can run alone.
struct StreamActivity {
  LaunchGate gate;
  std::atomic<int> captures = 0;
  std::atomic<bool> kernels_can_overlap = false;
  std::atomic<bool> may_be_waiting = false;  // work that waits for the program has been queued
};

// The engine cannot work here at all, so asking again for this kernel would only waste time.
class EngineUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An engine. One launch is sampled at a time, with its context current and otherwise idle.
class Sampler {
 public:
  virtual ~Sampler() = default;

  // One-off work for this context, which the sampling budget does not pay for.
  virtual void prepare(const SampledLaunch& sample) = 0;

  // If this throws, the launch must run as if nothing had happened.
  virtual void begin(const SampledLaunch& sample) = 0;

  // Undoes begin, and writes the result to the journal if the kernel `completed`.
  // Returns true to ask for one more launch of the same shape.
  virtual bool end(const SampledLaunch& sample, bool completed) = 0;

  virtual void context_ending(CUcontext context) = 0;
};

}  // namespace coalesce
