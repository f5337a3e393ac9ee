#include "collect/tracking/tracker.hpp"

#include <utility>

#include "collect/tracking/driver.hpp"

namespace coalesce {
namespace {

enum class GateHold { none, passing, closed };

// This thread's place between entering and leaving a driver call.
struct CallInProgress {
  int depth = 0;  // above 1, the call is the collector's or the engine's own
  GateHold hold = GateHold::none;
  bool sampling = false;
  KernelEntry* counted = nullptr;
};

thread_local CallInProgress in_progress;

bool ends_capture(CUresult status) {
  return status == CUDA_SUCCESS || status == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
         status == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

}  // namespace

Tracker::Tracker(const SessionSettings& settings, JournalWriter& journal, StreamActivity& activity,
                 Sampler& sampler)
    : settings_(settings),
      journal_(journal),
      sampler_(sampler),
      activity_(activity),
      kernels_(settings, journal),
      failures_(journal),
      runner_(settings, journal, kernels_, failures_, activity_, sampler),
      graphs_(journal, kernels_),
      stepper_(kernels_, runner_) {}

void Tracker::on_call(const DriverCall& call) noexcept {
  if (role_of(call.id) == CallRole::unwatched) return;
  CallInProgress& state = in_progress;
  if (call.result == nullptr) {
    if (++state.depth == 1) guarded([&] { entering(call); });
    return;
  }
  // The call that loaded the collector leaves without having entered.
  if (state.depth == 0) return;
  if (state.depth == 1) {
    guarded([&] { leaving(call); });
    if (state.hold == GateHold::passing) activity_.gate.leave();
    if (state.hold == GateHold::closed) activity_.gate.open();
    state = {.depth = 1};
  }
  --state.depth;
}

void Tracker::entering(const DriverCall& call) {
  const CallRole role = role_of(call.id);
  if (const auto replacement = GraphStepper::trial_replacement()) {
    if (role == CallRole::graph_launch) graph_launch_of(call).executable = *replacement;
    return;
  }
  if (role == CallRole::launch) guarded([&] { launching(kernel_call_of(call)); });
  if (role == CallRole::graph_launch) guarded([&] { launching_graph(graph_launch_of(call)); });
  if (disturbs_a_sample(role) && in_progress.hold == GateHold::none) {
    activity_.gate.enter();
    in_progress.hold = GateHold::passing;
  }
}

bool Tracker::is_capturing(CUstream stream) const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return activity_.captures > 0 && cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

bool Tracker::close_gate(KernelEntry& kernel, std::uint64_t ordinal) {
  if (activity_.gate.close(std::chrono::seconds(2))) {
    in_progress.hold = GateHold::closed;
    return true;
  }
  kernels_.not_sampled(kernel, ordinal, "another thread's launch stayed blocked",
                       KernelRegistry::Retry::later);
  return false;
}

void Tracker::launching(const KernelCall& call) {
  if (call.stream == CU_STREAM_PER_THREAD)
    activity_.kernels_can_overlap.store(true, std::memory_order_relaxed);
  KernelEntry* kernel = kernels_.find(call.handle);
  // A captured launch is counted when its graph runs.
  if (kernel == nullptr || is_capturing(call.stream)) return;
  const auto ordinal = kernels_.count_launch(*kernel, call);
  in_progress.counted = kernel;
  if (ordinal && close_gate(*kernel, *ordinal)) in_progress.sampling = runner_.start(*kernel, *ordinal, call);
}

void Tracker::launching_graph(const GraphLaunch& launch) {
  const auto graph = graphs_.find_for_launch(launch.executable);
  if (!graph || is_capturing(launch.stream)) return;
  if (graph->plan.has_branches) activity_.kernels_can_overlap = true;
  GraphStepper::DueNodes due;
  std::map<const KernelEntry*, std::uint64_t> due_of;
  for (const GraphPlan::Node* node : graph->kernels) {
    const auto ordinal = kernels_.count_launch(*node->kernel, node->call);
    // Until its first sample is in, every node of a kernel seems due.
    if (ordinal && due_of[node->kernel]++ < settings_.launch_count.value_or(1)) due[node] = *ordinal;
  }
  if (due.empty() || !close_gate(*due.begin()->first->kernel, due.begin()->second)) return;
  stepper_.sample(*graph, due, launch.executable, launch.stream);
}

void Tracker::leaving(const DriverCall& call) {
  const CallRole role = role_of(call.id);
  if (in_progress.sampling) guarded([&] { runner_.finish(*call.result); });
  if (role == CallRole::graph_launch && in_progress.hold == GateHold::closed) stepper_.launch_returned();
  if (role == CallRole::end_capture && ends_capture(*call.result) && activity_.captures > 0)
    --activity_.captures;
  if (*call.result == CUDA_SUCCESS) {
    observe_success(call);
  } else {
    observe_failure(call);
  }
}

void Tracker::observe_success(const DriverCall& call) {
  switch (role_of(call.id)) {
    case CallRole::graph_change: follow_graph_change(call, graphs_); break;
    case CallRole::begin_capture: ++activity_.captures; break;
    case CallRole::create_stream: activity_.kernels_can_overlap = true; break;
    case CallRole::stream_wait: activity_.may_be_waiting = true; break;
    case CallRole::profiler_start: kernels_.set_profiling(true); break;
    case CallRole::profiler_stop: kernels_.set_profiling(false); break;
    case CallRole::unload: kernels_.forget_handles(); break;
    default: break;
  }
}

void Tracker::observe_failure(const DriverCall& call) {
  const CUresult status = *call.result;
  if (role_of(call.id) == CallRole::launch) {
    launch_failed(call);
  } else if (is_device_fault(status)) {
    failures_.device_faulted(call.name, status, "");
  } else if (is_load_failure(status) ||
             (status == CUDA_ERROR_NOT_FOUND && role_of(call.id) == CallRole::load)) {
    failures_.load_failed(call.name, status, image_of(call), kernel_looked_up(call));
  }
}

void Tracker::launch_failed(const DriverCall& call) {
  const CUresult status = *call.result;
  const KernelCall launch = kernel_call_of(call);
  if (is_device_fault(status)) {
    failures_.device_faulted(call.name, status, settings_.synchronous ? symbol_of(launch.handle) : "");
    return;
  }
  if (in_progress.counted != nullptr) kernels_.uncount_launch(*in_progress.counted, launch);
  if (is_load_failure(status)) {
    failures_.load_failed(call.name, status, nullptr, symbol_of(launch.handle));
  } else {
    failures_.launch_refused(call.name, status, launch);
  }
}

void Tracker::on_module_loaded(std::string_view image) noexcept {
  guarded([&] { kernels_.scan_module(image); });
}

void Tracker::on_context_ending(CUcontext context) noexcept {
  guarded([&] {
    kernels_.forget_handles();
    graphs_.context_ending(context);
    sampler_.context_ending(context);
  });
}

void Tracker::note_error(const char* what) noexcept {
  constexpr int most_errors = 20;
  try {
    if (++errors_noted_ <= most_errors) journal_.add_note({NoteKind::collector_error, what});
  } catch (const std::exception& error) {
    // The journal itself is what failed, so this is the only way left to say so.
    std::fprintf(stderr, "coalesce-report: %s\n", error.what());
  }
}

}  // namespace coalesce
