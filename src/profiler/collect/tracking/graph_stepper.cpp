#include "collect/tracking/graph_stepper.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "collect/driver/driver.hpp"

namespace coalesce {
namespace {

thread_local std::optional<CUgraphExec> replacement_on_trial;

CUgraphExec make_empty_graph() {
  CUgraph graph = nullptr;
  COALESCE_CHECK(cuGraphCreate, &graph, 0);
  CUgraphExec executable = nullptr;
  const CUresult status = driver.cuGraphInstantiateWithFlags(&executable, graph, 0);
  driver.cuGraphDestroy(graph);
  check(status, "cuGraphInstantiateWithFlags");
  return executable;
}

// Launches no graph at all, which succeeds only if the callback's replacement takes effect. It needs a thread
// of its own, as calls made inside a callback may raise none.
bool redirection_works(CUcontext context) {
  const auto trial = [context] {
    replacement_on_trial = nullptr;
    const CurrentContext current(context);
    replacement_on_trial = make_empty_graph();
    const CUresult status = driver.cuGraphLaunch(nullptr, CU_STREAM_LEGACY);
    driver.cuGraphExecDestroy(*replacement_on_trial);
    return status == CUDA_SUCCESS;
  };
  return std::async(std::launch::async, trial).get();
}

}  // namespace

std::optional<CUgraphExec> GraphStepper::trial_replacement() { return replacement_on_trial; }

const char* GraphStepper::why_whole(const TrackedGraph& graph, CUcontext context) {
  if (!shared_.settings.samples_graphs) return "graphs are left alone";
  if (graph.why_whole != nullptr) return graph.why_whole;
  if (graph.plan.has_rival_host_nodes && !shared_.settings.sample_waiting_kernels)
    return "its graph has host functions on several branches, and one perhaps waits for others";
  for (const GraphPlan::Node* node : graph.kernels) {
    if (graph.context != context || (node->context != nullptr && node->context != context)) {
      return "its graph spans several contexts";
    }
    // Such a kernel may be waiting for another branch, which would now come after it.
    const KernelEntry& kernel = *node->kernel;
    if (CUfunction function = nullptr; graph.plan.has_branches) load_function(node->call.handle, function);
    if (graph.plan.has_branches && !kernel.is_from_cub && !shared_.settings.sample_waiting_kernels &&
        shared_.kernels.code_of(kernel).may_wait) {
      return "its graph has branches, and a kernel in it perhaps waits for others";
    }
  }
  if (const char* reason = runner_.drain_context()) return reason;
  return nullptr;
}

void GraphStepper::step_through(TrackedGraph& graph, Launches& launches, CUgraphExec& executable,
                                CUstream stream) {
  CUcontext streams_own = nullptr;
  if (driver.cuStreamGetCtx(stream, &streams_own) != CUDA_SUCCESS) return;
  CUcontext context = shared_.green_contexts.whole(streams_own);
  const CurrentContext current(streams_own);
  const std::uint64_t stands_for = graph.launches - std::exchange(graph.launches_timed_for, graph.launches);
  std::string reason;
  std::vector<Step> steps;
  try {
    const char* obstacle = why_whole(graph, streams_own);
    const double idle_since = monotonic_seconds();
    if (obstacle == nullptr && !can_redirect_) can_redirect_ = redirection_works(context);
    if (obstacle != nullptr) {
      reason = obstacle;
    } else if (!*can_redirect_) {
      reason = "this driver does not let a graph launch be taken apart";
    } else {
      // Whatever needs memory comes first, while the program's own launch can still go ahead.
      add_steps(graph.plan, context, steps);
      stand_in_ = make_empty_graph();
      shared_.program_timers.context_delayed(context, monotonic_seconds() - idle_since);
    }
  } catch (const std::runtime_error& error) {
    reason = std::string("its graph could not be taken apart: ") + error.what();
  }
  if (!reason.empty()) {
    for (const auto& launch : launches) {
      if (launch && launch->plan == Plan::sample)
        shared_.kernels.not_sampled(*launch, reason, KernelRegistry::Retry::later);
    }
    return;
  }
  // A failure of the collector's own never stops a step. If the driver refuses one twice, the
  // program's call fails too, rather than lose or repeat work in silence.
  executable = nullptr;
  auto counted = launches.begin();
  for (const Step& step : steps) {
    if (step.stretch) {
      run_stretch(step.stretch, stream);
      // A host function may need something that the program gives it only after this launch.
      if (step.calls_host) shared_.kernels.queued(context, Waiting::perhaps);
    } else if (!run_kernel(*step.kernel, *counted++, stands_for, context, stream)) {
      // The node may have an attribute that only a graph can give it.
      run_stretch(instantiate_stretch({step.kernel, 1}, context), stream);
    }
  }
  executable = stand_in_;
  if (graph.steps_end == nullptr) COALESCE_CHECK(cuEventCreate, &graph.steps_end, CU_EVENT_DISABLE_TIMING);
  COALESCE_CHECK(cuEventRecord, graph.steps_end, stream);
}

void GraphStepper::follow_last_steps(TrackedGraph& graph, CUstream stream) {
  if (graph.steps_end == nullptr) return;
  COALESCE_CHECK(cuStreamWaitEvent, stream, graph.steps_end, 0);
  driver.cuEventDestroy(std::exchange(graph.steps_end, nullptr));
}

void GraphStepper::launch_returned() {
  if (stand_in_ != nullptr) driver.cuGraphExecDestroy(stand_in_);
  stand_in_ = nullptr;
}

void GraphStepper::add_steps(const GraphPlan& plan, CUcontext context, std::vector<Step>& steps) {
  auto stretch = plan.nodes.begin();
  for (auto node = stretch;; ++node) {
    const bool at_end = node == plan.nodes.end();
    if (!at_end && node->kernel == nullptr && !node->child) continue;
    const bool calls_host =
        std::ranges::count(stretch, node, CU_GRAPH_NODE_TYPE_HOST, &GraphPlan::Node::type) > 0;
    if (stretch != node) steps.push_back({instantiate_stretch({stretch, node}, context), calls_host});
    if (at_end) return;
    if (node->child) {
      add_steps(*node->child, context, steps);
    } else {
      steps.push_back({nullptr, false, &*node});
    }
    stretch = node + 1;
  }
}

// What the driver lacked for the launch may be free again once earlier work has ended.
void GraphStepper::run_stretch(const Executable& stretch, CUstream stream) {
  if (driver.cuGraphLaunch(stretch.get(), stream) == CUDA_SUCCESS) return;
  shared_.guarded([&] { runner_.drain_context(); });
  COALESCE_CHECK(cuGraphLaunch, stretch.get(), stream);
}

// Nodes of one shape may differ in duration, so each is timed, and stands for its own untimed launches.
bool GraphStepper::run_kernel(const GraphPlan::Node& node, std::optional<CountedLaunch>& counted,
                              std::uint64_t stands_for, CUcontext context, CUstream stream) {
  CUlaunchAttribute cluster{};
  const KernelCall call = single_call(node, stream, cluster);
  bool is_sampled = false;
  std::optional<LaunchTimings::Pending> timing;
  shared_.guarded([&] {
    if (!counted) return;
    is_sampled = runner_.start(*counted, call);
    if (!is_sampled) timing = shared_.timings.begin(*counted, context, stream, stands_for);
  });
  CUresult status = launch(call);
  const bool was_accepted = status == CUDA_SUCCESS;
  shared_.guarded([&] {
    if (is_sampled) runner_.finish(status);
    if (timing) shared_.timings.end(*timing, status);
    if (!is_sampled) shared_.kernels.queued(context, *node.kernel, call);
  });
  // The sample could not be undone, and the program must hear of that.
  if (was_accepted) check(status, "a graph's kernel");
  return status == CUDA_SUCCESS;
}

}  // namespace coalesce
