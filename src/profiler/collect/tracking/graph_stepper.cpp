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
  if (const char* reason = why_whole(graph, context)) {
    for (const auto& [node, ordinal] : due) {
      kernels_.not_sampled(*node->kernel, ordinal, reason, KernelRegistry::Retry::later);
    }
    return;
  }
  stand_in_ = make_empty_graph();
  // Should a stretch fail, the program's call fails too, rather than lose or repeat work in silence.
  executable = nullptr;
  run(graph.plan, due, stream);
  executable = stand_in_;
  // Launches of one graph never overlap, even on different streams.
  runner_.why_not_idle();
}

void GraphStepper::launch_returned() {
  if (stand_in_ != nullptr) cuGraphExecDestroy(stand_in_);
  stand_in_ = nullptr;
}

void GraphStepper::run(const GraphPlan& plan, const DueNodes& due, CUstream stream) {
  auto stretch = plan.nodes.begin();
  for (auto node = stretch; node != plan.nodes.end(); ++node) {
    const auto entry = due.find(&*node);
    const bool is_due = entry != due.end() && kernels_.is_due(*node->kernel, entry->second, node->call);
    if (!is_due && !(node->child && has_due_kernel(*node->child, due))) continue;
    launch_stretch(plan, {stretch, node}, stream);
    if (node->child) run(*node->child, due, stream);
    // A kernel that did not run singly opens the next stretch.
    stretch = node->child || run_sampled(*node, entry->second, stream) ? node + 1 : node;
  }
  launch_stretch(plan, {stretch, plan.nodes.end()}, stream);
}

bool GraphStepper::run_sampled(const GraphPlan::Node& node, std::uint64_t ordinal, CUstream stream) {
  KernelCall call = node.call;
  call.stream = stream;
  if (!runner_.start(*node.kernel, ordinal, call)) return false;
  const CUresult status = launch_singly(node, stream);
  runner_.finish(status);
  return status == CUDA_SUCCESS;
}

}  // namespace coalesce
