#include "collect/tracking/sample_runner.hpp"

#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"
#include "collect/python/python_stack.hpp"
#include "collect/python/torch_operators.hpp"
#include "collect/tracking/nvtx_ranges.hpp"

namespace coalesce {
namespace {

using Retry = KernelRegistry::Retry;

// Even an idle context takes this long to say so.
constexpr double seconds_to_answer = 300e-6;

}  // namespace

const char* SampleRunner::drain_context() {
  // Synchronising would break the capture.
  if (shared_.activity.captures > 0) return "a stream was being captured into a graph";
  CUcontext context = nullptr;
  COALESCE_CHECK(cuCtxGetCurrent, &context);
  const CUresult status =
      wait_until_idle(context, seconds_to_answer + shared_.kernels.patience_with(context));
  if (status == CUDA_ERROR_NOT_READY || is_in_flight_) {
    shared_.kernels.queued(context, Waiting::surely);
    return "earlier work on the GPU did not finish, and may be waiting for this kernel";
  }
  if (is_device_fault(status)) {
    shared_.failures.device_faulted("cuCtxSynchronize", status, "");
    return "an earlier kernel had failed";
  }
  check(status, "cuCtxRecordEvent");
  shared_.kernels.became_idle(context);
  shared_.timings.read_finished();
  shared_.timer.prepare(context);
  return nullptr;
}

std::uint32_t SampleRunner::journal_id(CUdevice device) {
  if (!device_ids_.contains(device))
    device_ids_[device] = shared_.journal.add_device(describe_device(device));
  return device_ids_[device];
}

bool SampleRunner::start(CountedLaunch& launch, const KernelCall& call) {
  launch.plan = shared_.kernels.plan_for(launch);
  if (launch.plan != Plan::sample && launch.plan != Plan::follow_up) return false;
  try {
    return begin(launch, call);
  } catch (const EngineUnavailable& error) {
    shared_.kernels.not_sampled(launch, error.what(), Retry::never);
  } catch (const std::exception& error) {
    shared_.kernels.not_sampled(launch, error.what(), Retry::later);
  }
  return false;
}

bool SampleRunner::may_begin(const CountedLaunch& launch, const SampledLaunch& sample) {
  if (!shared_.settings.sample_waiting_kernels) {
    if (sample.code.may_poll && sample.host.pinned && !sample.is_from_cub) {
      shared_.kernels.found_waiting(*launch.kernel,
                                    "it polls a flag, and is given memory that the host could set it in");
      return false;
    }
    if (const char* reason = sampler_.why_unsafe(sample)) {
      shared_.kernels.not_sampled(launch, reason, Retry::never);
      drain_context();
      return false;
    }
  }
  const char* reason = drain_context();
  if (reason != nullptr) shared_.kernels.not_sampled(launch, reason, Retry::next_launch);
  return reason == nullptr;
}

bool SampleRunner::begin(const CountedLaunch& launch, const KernelCall& call) {
  Trace trace;
  const KernelEntry& kernel = *launch.kernel;
  SampledLaunch sample{.kernel = kernel.id,
                       .symbol = kernel.symbol,
                       .call = call,
                       .is_from_library = kernel.is_from_library,
                       .is_from_cub = kernel.is_from_cub,
                       .is_follow_up = launch.plan == Plan::follow_up};
  // The launch is about to fail in the same way, and is reported then.
  if (driver.cuStreamGetCtx(call.stream, &sample.context) != CUDA_SUCCESS) return false;
  const CurrentContext current(sample.context);
  if (load_function(call.handle, sample.function) != CUDA_SUCCESS) return false;
  sample.code = shared_.kernels.code_of(kernel);
  sample.launch = describe_launch(call, sample.function, sample.host);
  trace.step("load the function");
  if (!may_begin(launch, sample)) return false;
  trace.step("wait for earlier work");
  COALESCE_CHECK(cuCtxGetDevice, &sample.device);
  sample.launch.ordinal = launch.ordinal;
  sample.launch.device = journal_id(sample.device);
  sample.launch.group = launch.shape->id;
  sample.launch.range = innermost_nvtx_range();
  const ModuleMemory memory = shared_.kernels.memory_of(kernel);
  sample.launch.variables = locate_variables(sample.function, memory.variables);
  sample.launch.has_heap = memory.has_heap;
  sample.launch.python_stack = python_stack();
  sample.launch.operators = torch_operators();
  if (sample.code.debug_build) shared_.journal.mark_debug_build(sample.kernel);
  sampler_.prepare(sample);
  trace.step("prepare the engine");

  Open open{launch, std::move(sample), monotonic_seconds()};
  shared_.journal.sample_begins(open.sample.kernel);
  try {
    sampler_.begin(open.sample);
  } catch (...) {
    shared_.journal.sample_ends();
    throw;
  }
  open_ = std::move(open);
  return true;
}

void SampleRunner::finish(CUresult& launch_status) {
  Open& open = open_.value();
  const CurrentContext current(open.sample.context);
  const CUresult run_status = sampler_.hold(open.sample);
  if (run_status != CUDA_ERROR_NOT_READY) {
    conclude(Sampler::Ending::while_held, run_status, launch_status);
    return;
  }
  is_in_flight_ = true;
  shared_.kernels.queued(open.sample.context, Waiting::surely);
  COALESCE_CHECK(cuEventCreate, &open.ended, CU_EVENT_DISABLE_TIMING);
  COALESCE_CHECK(cuEventRecord, open.ended, open.sample.call.stream);
}

void SampleRunner::conclude(Sampler::Ending ending, CUresult run_status, CUresult& launch_status) {
  const Open open = std::move(open_.value());
  open_.reset();
  is_in_flight_ = false;
  if (open.ended != nullptr) driver.cuEventDestroy(open.ended);
  KernelRegistry& kernels = shared_.kernels;
  try {
    if (launch_status != CUDA_SUCCESS || run_status != CUDA_SUCCESS) ending = Sampler::Ending::failed;
    // By the time that a sample lands, other kernels have run too.
    if (is_device_fault(run_status))
      shared_.failures.device_faulted("cuLaunchKernel", run_status,
                                      open.ended == nullptr ? open.sample.symbol : "");
    const SampleResult result = sampler_.end(open.sample, ending, launch_status);
    if (ending == Sampler::Ending::failed) {
      kernels.not_sampled(open.launch, "the launch failed", Retry::later);
    } else {
      kernels.sampled(open.launch, result, monotonic_seconds() - open.started - result.seconds);
      kernels.became_idle(open.sample.context);
    }
  } catch (const std::exception& error) {
    kernels.not_sampled(open.launch, error.what(), Retry::later);
  }
  shared_.journal.sample_ends();
}

bool SampleRunner::shares_module_in_flight(CUfunction handle) const {
  CUfunction function = nullptr;
  CUmodule module = nullptr;
  CUmodule in_flight = nullptr;
  return is_in_flight_ && load_function(handle, function) == CUDA_SUCCESS &&
         driver.cuFuncGetModule(&module, function) == CUDA_SUCCESS &&
         driver.cuFuncGetModule(&in_flight, open_->sample.function) == CUDA_SUCCESS && module == in_flight;
}

void SampleRunner::try_to_land(bool has_synchronised) {
  constexpr double seconds_for_later_work = 20e-3;
  if (!is_in_flight_) return;
  if (!open_->was_seen_to_end) {
    open_->was_seen_to_end = driver.cuEventQuery(open_->ended) != CUDA_ERROR_NOT_READY;
    if (open_->was_seen_to_end) land(seconds_for_later_work);
  } else if (has_synchronised) {
    land(seconds_to_answer);
  }
}

void SampleRunner::land(double patience_seconds) {
  if (!is_in_flight_ || shared_.activity.captures > 0) return;
  const CurrentContext current(open_->sample.context);
  const CUresult status = wait_until_idle(open_->sample.context, patience_seconds);
  CUresult launch_status = CUDA_SUCCESS;
  if (status != CUDA_ERROR_NOT_READY) conclude(Sampler::Ending::later, status, launch_status);
}

void SampleRunner::context_ending(CUcontext context) {
  if (!is_in_flight_ || open_->sample.context != context) return;
  is_in_flight_ = false;
  shared_.kernels.not_sampled(open_->launch, "its context ended while it ran", Retry::later);
  shared_.journal.sample_ends();
  open_.reset();
}

}  // namespace coalesce
