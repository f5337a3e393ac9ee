#include "collect/tracking/graph_stepper.hpp"

#include <algorithm>
#include <future>

#include "collect/tracking/driver.hpp"

namespace coalesce {
namespace {

thread_local std::optional<CUgraphExec> replacement_on_trial;

CUgraphExec make_empty_graph() {
  CUgraph graph = nullptr;
  COALESCE_CHECK(cuGraphCreate, &graph, 0);
  CUgraphExec executable = nullptr;
  const CUresult status = cuGraphInstantiateWithFlags(&executable, graph, 0);
  cuGraphDestroy(graph);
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
    const CUresult status = cuGraphLaunch(nullptr, CU_STREAM_LEGACY);
    cuGraphExecDestroy(*replacement_on_trial);
    return status == CUDA_SUCCESS;
  };
  return std::async(std::launch::async, trial).get();
}

bool has_due_kernel(const GraphPlan& plan, const GraphStepper::DueNodes& due) {
  return std::ranges::any_of(plan.nodes, [&](const GraphPlan::Node& node) {
    return due.contains(&node) || (node.child && has_due_kernel(*node.child, due));
  });
}

}  // namespace

std::optional<CUgraphExec> GraphStepper::trial_replacement() { return replacement_on_trial; }

const char* GraphStepper::why_whole(const TrackedGraph& graph, CUcontext context) {
  if (graph.why_whole != nullptr) return graph.why_whole;
  for (const GraphPlan::Node* node : graph.kernels) {
    if (graph.context != context || (node->context != nullptr && node->context != context)) {
      return "its graph spans several contexts";
    }
    // Such a kernel may be waiting for another branch, which would now come after it.
    if (graph.plan.has_branches && node->kernel->is_excluded)
      return "its graph has branches and an excluded kernel";
    if (runner_.why_unsafe(*node->kernel, node->call) != nullptr) {
      return "a kernel in its graph waits for others, so sampling could hang it (--sample-waiting-kernels "
             "tries)";
    }
  }
  if (const char* reason = runner_.why_not_idle()) return reason;
  if (!can_redirect_) can_redirect_ = redirection_works(context);
  return *can_redirect_ ? nullptr : "this driver does not let a graph launch be taken apart";
}

void GraphStepper::sample(const TrackedGraph& graph, const DueNodes& due, CUgraphExec& executable,
                          CUstream stream) {
  CUcontext context = nullptr;
  if (cuStreamGetCtx(stream, &context) != CUDA_SUCCESS) return;
  const CurrentContext current(context);
  std::string reason;
  std::vector<Step> steps;
  try {
    if (const char* obstacle = why_whole(graph, context)) {
      reason = obstacle;
    } else {
      // Whatever needs memory comes first, while the program's own launch can still go ahead.
      add_steps(graph.plan, due, steps);
      stand_in_ = make_empty_graph();
    }
  } catch (const std::runtime_error& error) {
    reason = std::string("its graph could not be taken apart: ") + error.what();
  }
  if (!reason.empty()) {
    for (const auto& [node, ordinal] : due)
      kernels_.not_sampled(*node->kernel, ordinal, reason, KernelRegistry::Retry::later);
    return;
  }
  // Should a launch fail from here on, the program's call fails too, rather than lose or repeat work in
  // silence.
  executable = nullptr;
  for (const Step& step : steps) run(step, due, stream);
  executable = stand_in_;
  // Launches of one graph never overlap, even on different streams.
  runner_.why_not_idle();
}

void GraphStepper::launch_returned() {
  if (stand_in_ != nullptr) cuGraphExecDestroy(stand_in_);
  stand_in_ = nullptr;
}

void GraphStepper::add_steps(const GraphPlan& plan, const DueNodes& due, std::vector<Step>& steps) {
  auto stretch = plan.nodes.begin();
  for (auto node = stretch;; ++node) {
    const bool at_end = node == plan.nodes.end();
    if (!at_end && !due.contains(&*node) && !(node->child && has_due_kernel(*node->child, due))) continue;
    if (stretch != node) steps.push_back({instantiate_stretch(plan, {stretch, node})});
    if (at_end) return;
    if (node->child) {
      add_steps(*node->child, due, steps);
    } else {
      steps.push_back({nullptr, &plan, &*node});
    }
    stretch = node + 1;
  }
}

void GraphStepper::run(const Step& step, const DueNodes& due, CUstream stream) {
  if (step.stretch) {
    COALESCE_CHECK(cuGraphLaunch, step.stretch.get(), stream);
    return;
  }
  KernelCall call = step.kernel->call;
  call.stream = stream;
  const bool is_sampled = runner_.start(*step.kernel->kernel, due.at(step.kernel), call);
  const CUresult status = launch_singly(*step.kernel, stream);
  if (is_sampled) runner_.finish(status);
  // The node may have an attribute that only a graph can give it.
  if (status != CUDA_SUCCESS)
    COALESCE_CHECK(cuGraphLaunch, instantiate_stretch(*step.plan, {step.kernel, 1}).get(), stream);
}

}  // namespace coalesce
