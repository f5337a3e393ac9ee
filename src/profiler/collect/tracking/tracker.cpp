#include "collect/tracking/tracker.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "collect/driver/driver.hpp"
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

void Tracker::on_call(const DriverCall& call) noexcept {
  if (role_of(call.id) == CallRole::unwatched) return;
  CallInProgress& state = in_progress;
  if (call.result == nullptr) {
    if (++state.depth == 1) shared_.guarded([&] { entering(call); });
    return;
  }
  // The call that loaded the collector leaves without having entered.
  if (state.depth == 0) return;
  if (state.depth == 1) {
    shared_.guarded([&] { leaving(call); });
    if (state.hold == GateHold::passing) shared_.activity.gate.leave();
    if (state.hold == GateHold::closed) shared_.activity.gate.open();
    state = {.depth = 1};
    if (runner_.is_in_flight()) shared_.guarded([&] { try_to_land(role_of(call.id)); });
  }
  --state.depth;
}

void Tracker::on_runtime_look_up(bool is_entering) noexcept {
  look_up_depth = std::max(0, look_up_depth + (is_entering ? 1 : -1));
}

void Tracker::watch_results(const DriverCall& call) {
  std::vector<KernelCall> kernels;
  std::shared_ptr<TrackedGraph> graph;
  if (role_of(call.id) == CallRole::launch) kernels.push_back(kernel_call_of(call));
  if (role_of(call.id) == CallRole::graph_launch)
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
  const CallRole role = role_of(call.id);
  if (const auto replacement = GraphStepper::trial_replacement()) {
    if (role == CallRole::graph_launch) graph_launch_of(call).executable = *replacement;
    return;
  }
  if (runner_.is_in_flight()) shared_.guarded([&] { try_to_land(role); });
  if (role == CallRole::launch) shared_.guarded([&] { launching(kernel_call_of(call), call.context); });
  if (role == CallRole::graph_launch)
    shared_.guarded([&] { launching_graph(graph_launch_of(call), call.context); });
  if (disturbs_a_sample(role)) pass_gate();
  // Once the call returns, another thread may be given the same address.
  if (role == CallRole::release) shared_.activity.memory.released(range_of(call));
  if (role == CallRole::end_context || role == CallRole::unload) shared_.timings.read_finished();
}

void Tracker::try_to_land(CallRole role) {
  // The trial's thread works for the one that has closed the gate.
  if (role == CallRole::ask_for_internals || GraphStepper::trial_replacement()) return;
  if (!shared_.activity.gate.close(std::chrono::milliseconds(1))) return;
  shared_.guarded([&] {
    const BesideCaptures beside_captures;
    runner_.try_to_land(role != CallRole::launch && role != CallRole::graph_launch);
  });
  shared_.activity.gate.open();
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
    shared_.activity.gate.leave();
    state.hold = GateHold::none;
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
  if (state.is_sampled || launch.plan == Plan::leave || runner_.is_in_flight()) return;
  pass_gate();
  // Loading the code within the timing would wait for the timer's own kernel.
  if (CUfunction function = nullptr; launch.ordinal == 0) load_function(call.handle, function);
  state.timing = shared_.timings.begin(launch, context, call.stream);
}

void Tracker::launching_graph(const GraphLaunch& launch, CUcontext context) {
  constexpr std::uint64_t growth_of_timing_gaps = 8;
  if (is_capturing(launch.stream)) return;
  const auto graph = graphs_.find_for_launch(launch.executable);
  if (!graph) {
    shared_.kernels.queued(context, Waiting::perhaps);
    return;
  }
  if (graph->plan.has_branches) shared_.activity.streams_overlap = true;
  const bool is_time_due = ++graph->launches >= growth_of_timing_gaps * graph->launches_timed_for;
  bool is_due = runner_.is_in_flight() || graph->may_hold_patched_code;
  GraphStepper::Launches launches;
  for (const GraphPlan::Node* node : graph->kernels) {
    const auto counted = shared_.kernels.count_launch(*node->kernel, node->call);
    is_due = is_due || (counted && (is_time_due || (needs_idle_gpu(counted->plan) && !counted->is_check)));
    launches.push_back(counted);
  }
  const auto own = launch.executable;
  if (is_due && close_gate()) stepper_.step_through(*graph, launches, launch.executable, launch.stream);
  if (launch.executable != own) return;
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
  const CallRole role = role_of(call.id);
  if (shared_.results) shared_.guarded([&] { shared_.results->leaving(call); });
  if (role == CallRole::launch) shared_.guarded([&] { launch_returned(call); });
  if (role == CallRole::graph_launch && in_progress.hold == GateHold::closed) stepper_.launch_returned();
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
  switch (role_of(call.id)) {
    case CallRole::graph_change:
      if (CUgraphExec changed = follow_graph_change(call, graphs_); runner_.is_in_flight())
        graphs_.mark_patched_code(changed);
      break;
    case CallRole::begin_capture: ++activity.captures; break;
    case CallRole::create_stream: activity.streams_overlap = true; break;
    case CallRole::stream_wait: shared_.kernels.queued(call.context, Waiting::perhaps); break;
    case CallRole::profiler_start: shared_.kernels.set_profiling(true); break;
    case CallRole::profiler_stop: shared_.kernels.set_profiling(false); break;
    case CallRole::unload: shared_.kernels.forget_handles(); break;
    case CallRole::allocate: activity.memory.allocated(call.context, allocation_of(call)); break;
    case CallRole::create_physical:
      if (physical_memory_of(call).is_on_device)
        activity.memory.created_on_device(physical_memory_of(call).handle);
      break;
    case CallRole::map_physical:
      activity.memory.mapped(call.context, physical_memory_of(call).handle, physical_memory_of(call).mapping);
      break;
    case CallRole::share_memory: activity.memory.gained_shared_memory(); break;
    case CallRole::export_memory: activity.memory.exported(range_of(call)); break;
    case CallRole::enable_peers: activity.memory.peers_enabled(); break;
    case CallRole::synchronize:
    case CallRole::release:
    case CallRole::change_state: shared_.timings.read_finished(); break;
    case CallRole::ask_for_internals:
      if (!shared_.settings.uses_counters && is_called_from_cupti() &&
          !said_profiler_is_blind_.exchange(true))
        shared_.journal.add_note({NoteKind::own_profiler_blind, ""});
      break;
    default: break;
  }
}

void Tracker::observe_failure(const DriverCall& call) {
  const CUresult status = *call.result;
  if (role_of(call.id) == CallRole::launch) {
    launch_failed(call);
  } else if (is_device_fault(status)) {
    shared_.failures.device_faulted(call.name, status, "");
  } else if (is_load_failure(status) ||
             (status == CUDA_ERROR_NOT_FOUND && role_of(call.id) == CallRole::load)) {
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
    runner_.context_ending(context);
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
