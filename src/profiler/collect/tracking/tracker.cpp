#include "collect/tracking/tracker.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "collect/driver/driver.hpp"
#include "collect/tracking/blocking_launches.hpp"
#include "collect/tracking/graph_changes.hpp"
#include "collect/tracking/host_stack.hpp"

namespace coalesce {
namespace {

enum class GateHold { none, passing, closed };

// This thread's place between entering and leaving a driver call. It has no destructor, since the driver
// still calls back while a thread's objects are torn down.
struct CallInProgress {
  int depth = 0;  // above 1, the call is the collector's or the engine's own
  GateHold hold = GateHold::none;
  KernelEntry* kernel = nullptr;
  std::optional<CountedLaunch> counted;
  std::optional<LaunchTimings::Pending> timing;
  bool is_sampled = false;
};

thread_local CallInProgress in_progress;
thread_local int look_up_depth = 0;

bool ends_capture(CUresult status) {
  return status == CUDA_SUCCESS || status == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
         status == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

// Handlers run last first. So one that is added at a launch runs while the driver and the runtime still work.
void call_at_exit(Tracker& tracker) {
  static Tracker* ending = nullptr;
  static const pid_t owner = getpid();
  ending = &tracker;
  std::atexit([] {
    if (getpid() == owner) ending->on_process_ending();
  });
}

bool needs_idle_gpu(Plan plan) { return plan == Plan::sample || plan == Plan::follow_up; }

}  // namespace

Tracker::Tracker(Collection& collection, Sampler& sampler)
    : shared_(collection),
      sampler_(sampler),
      runner_(collection, sampler),
      graphs_(collection.journal, collection.kernels),
      stepper_(collection, runner_) {}

void Tracker::on_call(const DriverCall& reported) noexcept {
  if (role_of(reported) == CallRole::harmless) return;
  CallInProgress& state = in_progress;
  DriverCall call = reported;
  call.context = shared_.green_contexts.whole(call.context);
  if (call.result == nullptr) {
    if (++state.depth == 1) shared_.guarded([&] { entering(call); });
    return;
  }
  // The call that loaded the collector leaves without having entered.
  if (state.depth == 0) return;
  if (state.depth == 1) {
    shared_.guarded([&] { leaving(call); });
    leave_gate();
    state = {.depth = 1};
  }
  --state.depth;
}

void Tracker::on_runtime_look_up(bool is_entering) noexcept {
  look_up_depth = std::max(0, look_up_depth + (is_entering ? 1 : -1));
}

void Tracker::watch_results(const DriverCall& call) {
  std::vector<KernelCall> kernels;
  std::shared_ptr<TrackedGraph> graph;
  if (role_of(call) == CallRole::launch) kernels.push_back(kernel_call_of(call));
  if (role_of(call) == CallRole::graph_launch)
    graph = graphs_.find_for_launch(graph_launch_of(call).executable);
  if (graph) {
    for (const GraphPlan::Node* node : graph->kernels) kernels.push_back(node->call);
  }
  // Launches are counted, so that the recording says which kernels ran.
  for (const KernelCall& each : kernels) {
    if (KernelEntry* kernel = shared_.kernels.find(each.handle)) shared_.kernels.count_launch(*kernel, each);
  }
  if (!kernels.empty()) std::call_once(watches_exit_, call_at_exit, *this);
  shared_.results->entering(call, kernels);
}

void Tracker::entering(const DriverCall& call) {
  if (shared_.results) return watch_results(call);
  const CallRole role = role_of(call);
  if (const auto replacement = GraphStepper::trial_replacement()) {
    if (role == CallRole::graph_launch) graph_launch_of(call).executable = *replacement;
    return;
  }
  if (role == CallRole::allocate || role == CallRole::allocate_other)
    shared_.guarded([&] { make_room(call.context, bytes_wanted_by(call)); });
  if (role == CallRole::ask_for_free_memory) shared_.guarded([&] { make_room(call.context, std::nullopt); });
  if (role == CallRole::launch) shared_.guarded([&] { launching(kernel_call_of(call), call.context); });
  if (role == CallRole::graph_launch)
    shared_.guarded([&] { launching_graph(graph_launch_of(call), call.context); });
  if (disturbs_a_sample(role)) pass_gate();
  if (role == CallRole::record_event)
    shared_.program_timers.recorded(event_record_of(call).event, call.context, event_record_of(call).stream);
  if (role == CallRole::unknown) {
    shared_.activity.memory.lost_track();
    if (!said_call_is_unknown_.exchange(true)) {
      shared_.journal.add_note(
          {NoteKind::detail_missing, "The program calls " + std::string(call.name) +
                                         ", which is not known to keep its memory private. From then on, "
                                         "samples stop at a kernel's first write."});
    }
  }
  // Once the call returns, another thread may be given the same address.
  if (role == CallRole::release) shared_.activity.memory.released(range_of(call));
  if (role == CallRole::end_context || role == CallRole::unload) shared_.timings.read_finished();
}

// Without `bytes`, the program asks how much is free, and it must be able to have all that it is told of.
// Freeing memory waits for the GPU, so it is done only once that is idle.
void Tracker::make_room(CUcontext context, std::optional<std::uint64_t> bytes) {
  constexpr std::uint64_t all_bytes = 1ULL << 62U;
  if (context == nullptr || shared_.activity.captures > 0) return;
  // A sample that is under way may be about to take memory.
  pass_gate();
  const bool is_in_the_way = sampler_.is_in_the_way(context, bytes.value_or(all_bytes));
  const bool must_settle = !bytes && sampler_.has_yet_to_settle(context);
  if (!is_in_the_way && !must_settle) return;
  leave_gate();
  if (!close_gate() || runner_.drain_context(bytes ? QueuedWork::longest_patience : 0) != nullptr) return;
  const double idle_since = monotonic_seconds();
  const CurrentContext whole(context);
  if (must_settle) sampler_.settle(context);
  sampler_.give_way(context);
  shared_.program_timers.context_delayed(context, monotonic_seconds() - idle_since);
}

bool Tracker::is_capturing(CUstream stream) const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return shared_.activity.captures > 0 && driver.cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

bool Tracker::close_gate() {
  if (shared_.activity.gate.close(std::chrono::seconds(2))) in_progress.hold = GateHold::closed;
  return in_progress.hold == GateHold::closed;
}

void Tracker::leave_gate() {
  if (in_progress.hold == GateHold::passing) shared_.activity.gate.leave();
  if (in_progress.hold == GateHold::closed) shared_.activity.gate.open();
  in_progress.hold = GateHold::none;
}

void Tracker::pass_gate() {
  if (in_progress.hold != GateHold::none) return;
  shared_.activity.gate.enter();
  in_progress.hold = GateHold::passing;
}

void Tracker::launching(const KernelCall& call, CUcontext context) {
  if (call.stream == CU_STREAM_PER_THREAD)
    shared_.activity.streams_overlap.store(true, std::memory_order_relaxed);
  KernelRegistry& kernels = shared_.kernels;
  CallInProgress& state = in_progress;
  KernelEntry* kernel = kernels.known(call.handle);
  if (kernel == nullptr) {
    // Code must not be loaded beside another thread's sample.
    pass_gate();
    kernel = kernels.find(call.handle);
    leave_gate();
  }
  // A captured launch is counted when its graph runs.
  if (kernel == nullptr || is_capturing(call.stream)) return;
  state.kernel = kernel;
  state.counted = kernels.count_launch(*kernel, call);
  if (!state.counted) return;
  CountedLaunch& launch = *state.counted;
  if (!kernel->is_excluded && shared_.timings.catch_up(launch, context))
    launch.plan = kernels.plan_for(launch);
  if (launch.plan == Plan::leave) return;
  if (needs_idle_gpu(launch.plan) && close_gate()) {
    state.is_sampled = runner_.start(launch, call);
  } else if (needs_idle_gpu(launch.plan)) {
    kernels.not_sampled(launch, "another thread's launch stayed blocked", KernelRegistry::Retry::later);
  } else if (context != nullptr && !shared_.timer.is_prepared(context) && close_gate()) {
    runner_.drain_context();
  }
  if (state.is_sampled || launch.plan == Plan::leave) return;
  pass_gate();
  // Loading the code within the timing would wait for the timer's own kernel.
  if (CUfunction function = nullptr; launch.ordinal == 0) load_function(call.handle, function);
  state.timing = shared_.timings.begin(launch, context, call.stream);
}

void Tracker::launching_graph(const GraphLaunch& launch, CUcontext context) {
  constexpr std::uint64_t growth_of_timing_gaps = 8;
  if (is_capturing(launch.stream)) return;
  // Any node may come before a sampled one.
  shared_.activity.memory.gpu_worked();
  const auto graph = graphs_.find_for_launch(launch.executable);
  if (!graph) {
    shared_.kernels.queued(context, Waiting::perhaps);
    return;
  }
  if (graph->plan.has_branches) shared_.activity.streams_overlap = true;
  const bool is_time_due = ++graph->launches >= growth_of_timing_gaps * graph->launches_timed_for;
  bool is_due = false;
  GraphStepper::Launches launches;
  for (const GraphPlan::Node* node : graph->kernels) {
    const auto counted = shared_.kernels.count_launch(*node->kernel, node->call);
    is_due = is_due || (counted && (is_time_due || (needs_idle_gpu(counted->plan) && !counted->is_check)));
    launches.push_back(counted);
  }
  const auto own = launch.executable;
  if (is_due && close_gate()) stepper_.step_through(*graph, launches, launch.executable, launch.stream);
  if (launch.executable != own) return;
  GraphStepper::follow_last_steps(*graph, launch.stream);
  for (const GraphPlan::Node* node : graph->kernels)
    shared_.kernels.queued(context, *node->kernel, node->call);
  if (graph->plan.waits_for_outside || graph->plan.has_hidden_kernels || graph->plan.has_host_nodes)
    shared_.kernels.queued(context, Waiting::perhaps);
}

void Tracker::launch_returned(const DriverCall& call) {
  CallInProgress& state = in_progress;
  if (state.timing) shared_.timings.end(*state.timing, *call.result);
  if (state.is_sampled) {
    runner_.finish(*call.result);
  } else if (state.kernel != nullptr) {
    shared_.kernels.queued(call.context, *state.kernel, kernel_call_of(call));
  }
}

void Tracker::leaving(const DriverCall& call) {
  const CallRole role = role_of(call);
  if (shared_.results) shared_.guarded([&] { shared_.results->leaving(call); });
  if (role == CallRole::launch) shared_.guarded([&] { launch_returned(call); });
  if (role == CallRole::launch || role == CallRole::change_state || role == CallRole::unknown)
    shared_.activity.memory.gpu_worked();
  if (role == CallRole::graph_launch && in_progress.hold == GateHold::closed) stepper_.launch_returned();
  if ((role == CallRole::launch || role == CallRole::graph_launch) && BlockingLaunches::must_wait()) {
    CUstream stream = role == CallRole::launch ? kernel_call_of(call).stream : graph_launch_of(call).stream;
    leave_gate();
    if (*call.result == CUDA_SUCCESS && !is_capturing(stream))
      *call.result = driver.cuStreamSynchronize(stream);
  }
  if (role == CallRole::end_capture && ends_capture(*call.result) && shared_.activity.captures > 0)
    --shared_.activity.captures;
  if (*call.result == CUDA_SUCCESS) {
    observe_success(call);
  } else {
    observe_failure(call);
  }
}

void Tracker::observe_success(const DriverCall& call) {
  ProgramActivity& activity = shared_.activity;
  switch (role_of(call)) {
    case CallRole::graph_change: follow_graph_change(call, graphs_); break;
    case CallRole::begin_capture: ++activity.captures; break;
    case CallRole::create_stream: activity.streams_overlap = true; break;
    case CallRole::create_green_context: shared_.green_contexts.created(call); break;
    case CallRole::end_green_context: shared_.green_contexts.ended(call); break;
    case CallRole::read_event_time: {
      const EventReading reading = event_reading_of(call);
      shared_.program_timers.mend(reading.milliseconds, reading.start, reading.end);
      break;
    }
    case CallRole::stream_wait: shared_.kernels.queued(call.context, Waiting::perhaps); break;
    case CallRole::profiler_start: shared_.kernels.set_profiling(true); break;
    case CallRole::profiler_stop: shared_.kernels.set_profiling(false); break;
    case CallRole::unload: shared_.kernels.forget_handles(); break;
    case CallRole::synchronize:
    case CallRole::release:
    case CallRole::change_state: shared_.timings.read_finished(); break;
    case CallRole::ask_for_internals:
      if (!shared_.settings.uses_counters && is_called_from_cupti() &&
          !said_profiler_is_blind_.exchange(true))
        shared_.journal.add_note({NoteKind::own_profiler_blind, ""});
      break;
    default: observe_memory(call);
  }
}

void Tracker::observe_memory(const DriverCall& call) {
  ProgramMemory& memory = shared_.activity.memory;
  switch (role_of(call)) {
    case CallRole::allocate:
      // Memory that is allocated within a capture does not exist yet.
      if (const auto residence = residence_of(call)) {
        memory.allocated(call.context, allocation_of(call), *residence);
      } else {
        memory.gained_shared_memory();
      }
      break;
    case CallRole::allocate_other:
      if (physical_memory_of(call).is_on_device) memory.created_on_device(physical_memory_of(call).handle);
      break;
    case CallRole::map_physical:
      memory.mapped(call.context, physical_memory_of(call).handle, physical_memory_of(call).mapping);
      break;
    case CallRole::set_access:
      if (const auto range = range_opened_to_host(call)) memory.exported(*range);
      if (opens_to_peers(call)) memory.peers_enabled();
      break;
    case CallRole::share_memory: memory.gained_shared_memory(); break;
    case CallRole::export_memory: memory.exported(range_of(call)); break;
    case CallRole::export_physical: memory.exported_physical(physical_memory_of(call).handle); break;
    case CallRole::enable_peers: memory.peers_enabled(); break;
    default: break;
  }
}

void Tracker::observe_failure(const DriverCall& call) {
  const CUresult status = *call.result;
  const bool uses_scouts =
      !shared_.settings.uses_counters && !shared_.settings.only_times && !shared_.results;
  if (status == CUDA_ERROR_OUT_OF_MEMORY && uses_scouts && !sampler_.has_yet_to_settle(call.context) &&
      !said_memory_ran_out_.exchange(true)) {
    shared_.journal.add_note({NoteKind::detail_missing,
                              "The GPU's memory ran out, and profiling may be the cause: it keeps half "
                              "a kilobyte for each thread that the GPU can hold."});
  }
  if (role_of(call) == CallRole::launch) {
    launch_failed(call);
  } else if (is_device_fault(status)) {
    shared_.failures.device_faulted(call.name, status, "");
  } else if (is_load_failure(status) || (status == CUDA_ERROR_NOT_FOUND && role_of(call) == CallRole::load)) {
    shared_.failures.load_failed(call.name, status, image_of(call), kernel_looked_up(call),
                                 look_up_depth > 0);
  }
}

void Tracker::launch_failed(const DriverCall& call) {
  const CUresult status = *call.result;
  const KernelCall launch = kernel_call_of(call);
  if (is_device_fault(status)) {
    shared_.failures.device_faulted(call.name, status,
                                    shared_.settings.synchronous ? symbol_of(launch.handle) : "");
    return;
  }
  if (in_progress.counted) shared_.kernels.uncount_launch(*in_progress.counted, launch);
  if (is_load_failure(status)) {
    shared_.failures.load_failed(call.name, status, nullptr, symbol_of(launch.handle), false);
  } else {
    shared_.failures.launch_refused(call.name, status, launch);
  }
}

void Tracker::on_module_loaded(std::string_view image, CUmodule handle) noexcept {
  shared_.guarded([&] {
    const Cubin cubin(image);
    shared_.kernels.add_image(handle, cubin);
    const ModuleTraits module = scan_code(cubin);
    shared_.kernels.add_code(module);
    if (shared_.results) shared_.results->module_loaded(module);
    if (module.has_unlisted_memory) shared_.activity.memory.gained_shared_memory();
  });
}

void Tracker::on_context_ending(CUcontext context) noexcept {
  shared_.guarded([&] {
    shared_.kernels.forget_handles();
    shared_.kernels.became_idle(context);
    shared_.activity.memory.context_ending(context);
    shared_.timer.context_ending(context);
    graphs_.context_ending(context);
    sampler_.context_ending(context);
    if (shared_.results) shared_.results->context_ending(context);
  });
}

void Tracker::on_process_ending() noexcept {
  // The driver calls that follow are the collector's own.
  ++in_progress.depth;
  shared_.guarded([&] { shared_.results.value().process_ending(); });
  --in_progress.depth;
}

}  // namespace coalesce
