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

const char* SampleRunner::drain_context(double most_patience) {
  // Synchronising would break the capture.
  if (shared_.activity.captures > 0) return "a stream was being captured into a graph";
  CUcontext context = nullptr;
  COALESCE_CHECK(cuCtxGetCurrent, &context);
  context = shared_.green_contexts.whole(context);
  const CurrentContext whole(context);
  const double patience = shared_.kernels.patience_with(context);
  const CUresult status = wait_until_idle(context, seconds_to_answer + std::min(patience, most_patience));
  if (status == CUDA_ERROR_NOT_READY) {
    if (patience <= most_patience) shared_.kernels.queued(context, Waiting::surely);
    return "earlier work on the GPU did not finish, and may be waiting for this kernel";
  }
  if (is_device_fault(status)) {
    shared_.failures.device_faulted("cuCtxSynchronize", status, "");
    return "an earlier kernel had failed";
  }
  check(status, "cuCtxRecordEvent");
  shared_.kernels.became_idle(context);
  const double idle_since = monotonic_seconds();
  shared_.timings.read_finished();
  shared_.timer.prepare(context);
  shared_.program_timers.context_delayed(context, monotonic_seconds() - idle_since);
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
    Trace().step(error.what());
    shared_.kernels.not_sampled(launch, error.what(), Retry::never);
  } catch (const NotYetTimed& error) {
    shared_.kernels.not_sampled(launch, error.what(), Retry::once_timed);
  } catch (const std::exception& error) {
    Trace().step(error.what());
    shared_.kernels.not_sampled(launch, error.what(), Retry::later);
  }
  return false;
}

bool SampleRunner::may_begin(const CountedLaunch& launch, const SampledLaunch& sample) {
  const bool uses_counters = shared_.settings.uses_counters;
  if (uses_counters && shared_.settings.sample_waiting_kernels) return true;
  // A scout finds out whether a kernel waits. The counters can only guess.
  if (uses_counters && sample.code.may_poll && sample.host.pinned && !sample.is_from_cub) {
    shared_.kernels.found_waiting(*launch.kernel,
                                  "it polls a flag, and is given memory that the host could set it in");
    return false;
  }
  const char* reason = sampler_.why_unsafe(sample);
  if (reason != nullptr) shared_.kernels.not_sampled(launch, reason, Retry::never);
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
  if (driver.cuStreamGetCtx(call.stream, &sample.callers_context) != CUDA_SUCCESS) return false;
  sample.context = shared_.green_contexts.whole(sample.callers_context);
  const double entered = monotonic_seconds();
  const bool was_idle = shared_.activity.captures == 0 && driver.cuStreamQuery(call.stream) == CUDA_SUCCESS;
  const bool is_first = !shared_.timer.is_prepared(sample.context);
  const CurrentContext current(sample.context);
  if (const char* reason = drain_context()) {
    shared_.kernels.not_sampled(launch, reason, Retry::next_launch);
    return false;
  }
  trace.step("wait for earlier work");
  const double idle_since = was_idle && !is_first ? entered : monotonic_seconds();
  // However the sample ends before the launch, the GPU has stood still until then.
  const auto note_delay = [&](const void*) {
    if (!open_) shared_.program_timers.context_delayed(sample.context, monotonic_seconds() - idle_since);
  };
  const std::unique_ptr<const void, decltype(note_delay)> notes_delay(this, note_delay);
  if (load_function(call.handle, sample.function) != CUDA_SUCCESS) return false;
  sample.code = shared_.kernels.code_of(kernel);
  sample.longest_seconds = shared_.kernels.longest_seconds_like(launch);
  sample.launch = describe_launch(call, sample.function, sample.host);
  trace.step(Trace::is_on() ? ("load " + kernel.symbol).c_str() : "");
  if (!may_begin(launch, sample)) return false;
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
  return begin_engine({launch, sample, idle_since, monotonic_seconds()});
}

bool SampleRunner::begin_engine(Open open) {
  shared_.journal.sample_begins(open.sample.kernel);
  try {
    if (sampler_.begin(open.sample) == Sampler::Outlook::waits) {
      shared_.kernels.found_waiting(*open.launch.kernel,
                                    "it polls a flag that the host or another kernel sets");
      shared_.journal.sample_ends();
      return false;
    }
  } catch (const SampleFailed& error) {
    open.failure = error.status;
    if (is_device_fault(error.status))
      shared_.failures.device_faulted("cuLaunchKernel", error.status, open.sample.symbol);
    shared_.kernels.not_sampled(open.launch, error.what(), Retry::later);
  } catch (...) {
    shared_.journal.sample_ends();
    throw;
  }
  open_ = std::move(open);
  return true;
}

void SampleRunner::finish(CUresult& launch_status) {
  const Open open = std::move(open_.value());
  open_.reset();
  double own_seconds = 0;
  try {
    if (open.failure == CUDA_SUCCESS) own_seconds = conclude(open, launch_status);
  } catch (const std::exception& error) {
    shared_.kernels.not_sampled(open.launch, error.what(), Retry::later);
  }
  // Alone, the program would hear of its kernel's fault at a later call. Of spoilt memory it must hear at
  // once.
  if (is_device_fault(open.failure)) {
    launch_status = shared_.settings.synchronous ? open.failure : CUDA_SUCCESS;
  } else if (open.failure != CUDA_SUCCESS) {
    launch_status = open.failure;
    shared_.note_error("a sample could not be undone, so the program's launch was made to fail");
  }
  shared_.journal.sample_ends();
  shared_.program_timers.context_delayed(open.sample.context,
                                         monotonic_seconds() - open.idle_since - own_seconds);
}

double SampleRunner::conclude(const Open& open, CUresult launch_status) {
  const SampledLaunch& sample = open.sample;
  KernelRegistry& kernels = shared_.kernels;
  // The engine must end its sample in any case, and will say so if it lacks the context.
  std::optional<CurrentContext> current;
  shared_.guarded([&] { current.emplace(sample.context); });
  const double returned = monotonic_seconds();
  const CUresult run_status = sampler_.hold(sample, open.launch, launch_status);
  const bool is_running = run_status == CUDA_ERROR_NOT_READY;
  if (is_device_fault(run_status))
    shared_.failures.device_faulted("cuLaunchKernel", run_status, sample.symbol);
  if (is_running) kernels.queued(sample.context, Waiting::perhaps);
  const bool has_run = launch_status == CUDA_SUCCESS && (is_running || run_status == CUDA_SUCCESS);
  const SampleResult result = sampler_.end(sample, has_run);
  if (!has_run) {
    kernels.not_sampled(open.launch, "the launch failed", Retry::later);
    return 0;
  }
  // The GPU stood still until the launch, and again from its end if that is known.
  const double resumed = result.seconds > 0 ? monotonic_seconds() - result.seconds : returned;
  kernels.sampled(open.launch, result, resumed - open.started - sampler_.seconds_of_set_up());
  return result.seconds > 0 ? result.seconds : monotonic_seconds() - returned;
}

}  // namespace coalesce
