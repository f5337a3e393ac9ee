#pragma once

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "binary/code_traits.hpp"
#include "collect/driver/kernel_call.hpp"
#include "collect/policy/launch_gate.hpp"
#include "collect/policy/program_memory.hpp"
#include "collect/policy/sampling_policy.hpp"

namespace coalesce {

struct SampledLaunch {
  CUcontext context = nullptr;
  CUcontext callers_context =
      nullptr;  // says what the default stream is; it may be a green one within `context`
  CUdevice device = 0;
  CUfunction function = nullptr;
  std::uint32_t kernel = 0;  // the journal's id
  std::string symbol;
  KernelCall call;  // its arguments last only as long as the program's call
  Launch launch;
  HostArguments host;
  CodeTraits code;
  bool is_from_library = false;
  bool is_from_cub = false;    // whose kernels wait only for their own blocks
  bool is_follow_up = false;   // the engine asked for this launch, to complete its last sample
  double longest_seconds = 0;  // of the timed launches with this grid and block
};

// The program's launch cannot go as it would alone: the sample ended the context with a fault of the
// kernel's, or could not be undone.
class SampleFailed : public std::runtime_error {
 public:
  SampleFailed(const char* what, CUresult cause) : std::runtime_error(what), status(cause) {}

  CUresult status;
};

// The engine must first know how long such a launch takes.
class NotYetTimed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What the program has done that bears on whether a launch can run alone, or twice.
struct ProgramActivity {
  LaunchGate gate;
  ProgramMemory memory;
  std::atomic<int> captures = 0;
  std::atomic<bool> streams_overlap = false;  // it uses more than the default stream
};

struct CountedLaunch;

// An engine. One launch is sampled at a time. It begins with the gate closed, and its context current and
// idle.
class Sampler {
 public:
  virtual ~Sampler() = default;

  // Why this kernel must run untouched, or null.
  virtual const char* why_unsafe(const SampledLaunch& sample) = 0;

  // One-off work for this context, which the sampling budget does not pay for.
  virtual void prepare(const SampledLaunch& sample) = 0;

  enum class Outlook { runs, waits };

  // If this throws, the launch must run as if nothing had happened. So it does if the kernel is found to
  // wait.
  virtual Outlook begin(const SampledLaunch& sample) = 0;

  // Holds the launching thread until the kernel has ended, and returns how it did. CUDA_ERROR_NOT_READY lets
  // the thread go before that.
  virtual CUresult hold(const SampledLaunch& sample, const CountedLaunch& launch, CUresult launch_status) = 0;

  // Undoes begin, and writes the result to the journal.
  virtual SampleResult end(const SampledLaunch& sample, bool has_run) = 0;

  // The part of the last sample that went on one-off work.
  virtual double seconds_of_set_up() const { return 0; }

  // Whether the engine holds device memory that the program may miss, once it has allocated `bytes` more.
  virtual bool is_in_the_way(CUcontext /*context*/, std::uint64_t /*bytes*/) { return false; }
  virtual void give_way(CUcontext /*context*/) {}

  // Takes the device memory that the engine can never give back.
  virtual bool has_yet_to_settle(CUcontext /*context*/) { return false; }
  virtual void settle(CUcontext /*context*/) {}

  virtual void context_ending(CUcontext context) = 0;
};

}  // namespace coalesce
