#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "collect/tracking/graph_plan.hpp"

namespace coalesce {

// A private copy of what an executable graph does. The program may destroy or change its own graph.
struct TrackedGraph {
  TrackedGraph() = default;
  ~TrackedGraph();
  TrackedGraph(const TrackedGraph&) = delete;
  TrackedGraph& operator=(const TrackedGraph&) = delete;

  CUgraph copy = nullptr;
  CUcontext context = nullptr;
  std::set<CUgraphNode> disabled;
  bool is_stale = false;        // the copy changed after the plan was made
  CUevent steps_end = nullptr;  // of the last launch that was taken apart, if that was not waited for
  GraphPlan plan;
  std::vector<const GraphPlan::Node*> kernels;
  const char* why_whole = nullptr;  // why it cannot be taken apart for sampling
  std::uint64_t launches = 0;
  std::uint64_t launches_timed_for = 0;
};

// Follows executable graphs through their lives. Safe across threads; as in the driver, one graph is not.
class GraphRegistry {
 public:
  GraphRegistry(JournalWriter& journal, KernelRegistry& kernels) : journal_(journal), kernels_(kernels) {}

  // Also for cuGraphExecUpdate.
  void instantiated(CUgraphExec executable, CUgraph graph);

  // Repeats on the copy's node a change that the program made to the executable.
  void node_changed(CUgraphExec executable, CUgraphNode node,
                    const std::function<CUresult(TrackedGraph&, CUgraphNode)>& change);

  void destroyed(CUgraphExec executable);
  void context_ending(CUcontext context);

  // Null if it is unknown.
  std::shared_ptr<TrackedGraph> find_for_launch(CUgraphExec executable);

 private:
  std::shared_ptr<TrackedGraph> find(CUgraphExec executable);
  void make_plan(TrackedGraph& tracked, CUgraph graph);

  JournalWriter& journal_;
  KernelRegistry& kernels_;
  std::mutex mutex_;
  std::map<CUgraphExec, std::shared_ptr<TrackedGraph>> graphs_;
  std::once_flag said_kernels_are_hidden_;
  std::once_flag said_device_may_launch_;
};

}  // namespace coalesce
