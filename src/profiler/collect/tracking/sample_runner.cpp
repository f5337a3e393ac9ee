#include "collect/tracking/sample_runner.hpp"

#include "collect/policy/replay_safety.hpp"
#include "collect/tracking/driver.hpp"
#include "collect/tracking/trace.hpp"

namespace coalesce {

using Retry = KernelRegistry::Retry;

SampleRunner::SampleRunner(const SessionSettings& settings, JournalWriter& journal, KernelRegistry& kernels,
                           FailureWatch& failures, StreamActivity& activity, Sampler& sampler)
    : settings_(settings),
      journal_(journal),
      kernels_(kernels),
      failures_(failures),
      activity_(activity),
      sampler_(sampler) {}

const char* SampleRunner::why_unsafe(const KernelEntry& kernel, const KernelCall& call) {
  if (settings_.sample_waiting_kernels) return nullptr;
  const char* reason = why_sampling_could_hang(
      {kernel.name, kernels_.traits_of(kernel).wait_loop, call.cooperative, activity_.kernels_can_overlap});
  if (reason != nullptr) activity_.may_be_waiting = true;
  return reason;
}

const char* SampleRunner::why_not_idle() {
  using namespace std::chrono_literals;
  // Synchronising would break the capture.
  if (activity_.captures > 0) return "a stream was being captured into a graph";
  std::chrono::milliseconds patience = activity_.may_be_waiting ? 2s : 30s;
  if (gave_up_waiting_) patience = 1ms;
  CUcontext context = nullptr;
  COALESCE_CHECK(cuCtxGetCurrent, &context);
  const CUresult status = wait_until_idle(context, patience);
  gave_up_waiting_ = status == CUDA_ERROR_NOT_READY;
  if (gave_up_waiting_) return "earlier work on the GPU did not finish, and may be waiting for this kernel";
  if (is_device_fault(status)) {
    failures_.device_faulted("cuCtxSynchronize", status, "");
    return "an earlier kernel had failed";
  }
  check(status, "cuCtxRecordEvent");
  return nullptr;
}

std::uint32_t SampleRunner::journal_id(CUdevice device) {
  if (!device_ids_.contains(device)) device_ids_[device] = journal_.add_device(describe_device(device));
  return device_ids_[device];
}

bool SampleRunner::start(KernelEntry& kernel, std::uint64_t ordinal, const KernelCall& call) {
  try {
    return kernels_.is_due(kernel, ordinal, call) && begin(kernel, ordinal, call);
  } catch (const EngineUnavailable& error) {
    kernels_.not_sampled(kernel, ordinal, error.what(), Retry::never);
  } catch (const std::exception& error) {
    kernels_.not_sampled(kernel, ordinal, error.what(), Retry::later);
  }
  return false;
}

bool SampleRunner::begin(KernelEntry& kernel, std::uint64_t ordinal, const KernelCall& call) {
  Trace trace;
  SampledLaunch sample{.kernel = kernel.id.value(), .symbol = kernel.symbol};
  // The launch is about to fail in the same way, and is reported then.
  if (cuStreamGetCtx(call.stream, &sample.context) != CUDA_SUCCESS) return false;
  const CurrentContext current(sample.context);
  if (load_function(call.handle, sample.function) != CUDA_SUCCESS) return false;
  trace.step("load the function");
  if (const char* reason = why_unsafe(kernel, call)) {
    kernels_.not_sampled(kernel, ordinal, reason, Retry::never);
    return false;
  }
  if (const char* reason = why_not_idle()) {
    kernels_.not_sampled(kernel, ordinal, reason, Retry::next_launch);
    return false;
  }
  trace.step("wait for earlier work");
  COALESCE_CHECK(cuCtxGetDevice, &sample.device);
  sample.launch = describe_launch(call, sample.function);
  sample.launch.ordinal = ordinal;
  sample.is_follow_up = kernel.history.follow_up == call.shape();  // written only with the gate closed
  sample.launch.device = journal_id(sample.device);
  if (kernels_.traits_of(kernel).debug_build) journal_.mark_debug_build(sample.kernel);
  sampler_.prepare(sample);
  trace.step("prepare the engine");

  Open open{&kernel, call, std::move(sample), monotonic_seconds()};
  journal_.sample_begins(open.sample.kernel);
  try {
    sampler_.begin(open.sample);
  } catch (...) {
    journal_.sample_ends();
    throw;
  }
  open_ = std::move(open);
  trace.step("begin the sample");
  return true;
}

void SampleRunner::finish(CUresult launch_status) {
  const Open open = std::move(open_.value());
  open_.reset();
  const std::uint64_t ordinal = open.sample.launch.ordinal;
  try {
    Trace trace;
    const CurrentContext current(open.sample.context);
    const CUresult run_status = cuCtxSynchronize();
    trace.step("wait for the kernel");
    const bool completed = launch_status == CUDA_SUCCESS && run_status == CUDA_SUCCESS;
    if (is_device_fault(run_status))
      failures_.device_faulted("cuLaunchKernel", run_status, open.kernel->symbol);
    const bool wants_follow_up = sampler_.end(open.sample, completed);
    trace.step("end the sample");
    if (completed) {
      kernels_.sampled(*open.kernel, ordinal, open.call, monotonic_seconds() - open.started, wants_follow_up);
    } else {
      kernels_.not_sampled(*open.kernel, ordinal, "the launch failed", Retry::later);
    }
  } catch (const std::exception& error) {
    kernels_.not_sampled(*open.kernel, ordinal, error.what(), Retry::later);
  }
  journal_.sample_ends();
}

}  // namespace coalesce
