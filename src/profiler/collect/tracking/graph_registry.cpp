#include "collect/tracking/graph_registry.hpp"

#include "collect/driver/driver.hpp"
#include "recording/unseen_kernels.hpp"

namespace coalesce {
namespace {

constexpr const char* changed_out_of_sight = "its graph was changed in a way that the profiler cannot follow";

}  // namespace

TrackedGraph::~TrackedGraph() {
  if (copy != nullptr) driver.cuGraphDestroy(copy);
  if (steps_end != nullptr) driver.cuEventDestroy(steps_end);
}

std::shared_ptr<TrackedGraph> GraphRegistry::find(CUgraphExec executable) {
  const std::lock_guard lock(mutex_);
  const auto found = graphs_.find(executable);
  return found == graphs_.end() ? nullptr : found->second;
}

void GraphRegistry::make_plan(TrackedGraph& tracked, CUgraph graph) {
  tracked.kernels.clear();
  tracked.plan = plan_graph(graph, tracked.disabled, kernels_);
  list_kernels(tracked.plan, tracked.kernels);
  tracked.is_stale = false;
  if (tracked.plan.waits_for_outside)
    tracked.why_whole = "its graph waits for a semaphore or a value in memory";
  if (!tracked.plan.has_hidden_kernels) return;
  std::call_once(said_kernels_are_hidden_,
                 [&] { journal_.add_note({NoteKind::detail_missing, unseen_in_conditional_nodes}); });
}

void GraphRegistry::instantiated(CUgraphExec executable, CUgraph graph) {
  const auto before = find(executable);
  // Should anything below throw, no outdated copy may stand in for the graph.
  destroyed(executable);
  auto tracked = std::make_shared<TrackedGraph>();
  if (before) std::swap(tracked->steps_end, before->steps_end);
  driver.cuCtxGetCurrent(&tracked->context);
  if (driver.cuGraphClone(&tracked->copy, graph) != CUDA_SUCCESS) {
    tracked->copy = nullptr;
    tracked->why_whole =
        "its graph has memory, conditional or device-updatable nodes, so it cannot be copied";
  }
  cuuint64_t flags = 0;
  COALESCE_CHECK(cuGraphExecGetFlags, executable, &flags);
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0) {
    tracked->why_whole = "its graph can be launched from the device";
    std::call_once(said_device_may_launch_,
                   [&] { journal_.add_note({NoteKind::detail_missing, unseen_in_device_graphs}); });
  }
  // An update leaves disabled nodes disabled, and nothing tells which they are in the new graph.
  if (before && (!before->disabled.empty() || before->why_whole == changed_out_of_sight)) {
    tracked->why_whole = changed_out_of_sight;
  }
  make_plan(*tracked, tracked->copy != nullptr ? tracked->copy : graph);
  const std::lock_guard lock(mutex_);
  graphs_[executable] = std::move(tracked);
}

void GraphRegistry::node_changed(CUgraphExec executable, CUgraphNode node,
                                 const std::function<CUresult(TrackedGraph&, CUgraphNode)>& change) {
  const auto tracked = find(executable);
  if (!tracked || tracked->copy == nullptr) return;
  CUgraphNode twin = nullptr;
  if (driver.cuGraphNodeFindInClone(&twin, node, tracked->copy) != CUDA_SUCCESS ||
      change(*tracked, twin) != CUDA_SUCCESS) {
    tracked->why_whole = changed_out_of_sight;
  }
  tracked->is_stale = true;
}

void GraphRegistry::destroyed(CUgraphExec executable) {
  const auto last_reference = find(executable);  // so that the driver is not called under the lock
  const std::lock_guard lock(mutex_);
  graphs_.erase(executable);
}

void GraphRegistry::context_ending(CUcontext context) {
  const std::lock_guard lock(mutex_);
  std::erase_if(graphs_, [&](const auto& entry) {
    if (entry.second->context != context) return false;
    // The driver takes no calls while it ends a context.
    entry.second->copy = nullptr;
    entry.second->steps_end = nullptr;
    return true;
  });
}

std::shared_ptr<TrackedGraph> GraphRegistry::find_for_launch(CUgraphExec executable) {
  auto tracked = find(executable);
  if (tracked && tracked->is_stale) make_plan(*tracked, tracked->copy);
  return tracked;
}

}  // namespace coalesce
