#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "binary/code_traits.hpp"
#include "collect/driver/kernel_call.hpp"
#include "collect/policy/launch_gate.hpp"
#include "collect/policy/program_memory.hpp"
#include "collect/policy/sampling_policy.hpp"

namespace coalesce {

struct SampledLaunch {
  CUcontext context = nullptr;
  CUdevice device = 0;
  CUfunction function = nullptr;
  std::uint32_t kernel = 0;  // the journal's id
  std::string symbol;
  KernelCall call;  // its arguments last only as long as the program's call
  Launch launch;
  HostArguments host;
  CodeTraits code;
  bool is_from_library = false;
  bool is_from_cub = false;   // whose kernels wait only for their own blocks
  bool is_follow_up = false;  // the engine asked for this launch, to complete its last sample
};

// What the program has done that bears on whether a launch can run alone, or twice.
struct ProgramActivity {
  LaunchGate gate;
  ProgramMemory memory;
  std::atomic<int> captures = 0;
  std::atomic<bool> streams_overlap = false;  // it uses more than the default stream
};

// An engine. One launch is sampled at a time. It begins with the gate closed, and its context current and
// idle.
class Sampler {
 public:
  virtual ~Sampler() = default;

  // Why this kernel must run untouched, or null.
  virtual const char* why_unsafe(const SampledLaunch& sample) = 0;

  // One-off work for this context, which the sampling budget does not pay for.
  virtual void prepare(const SampledLaunch& sample) = 0;

  // If this throws, the launch must run as if nothing had happened.
  virtual void begin(const SampledLaunch& sample) = 0;

  // Holds the launching thread until the kernel has ended, and returns how it did. CUDA_ERROR_NOT_READY lets
  // the thread go, and then `end` comes later, once the context is idle again.
  virtual CUresult hold(const SampledLaunch& sample) = 0;

  enum class Ending { failed, while_held, later };

  // Undoes begin, and writes the result to the journal. It may change what the program's call returns.
  virtual SampleResult end(const SampledLaunch& sample, Ending ending, CUresult& launch_status) = 0;

  virtual void context_ending(CUcontext context) = 0;
};

}  // namespace coalesce
