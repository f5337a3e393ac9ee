#pragma once

#include <cuda.h>

#include <memory>
#include <set>
#include <span>
#include <vector>

#include "collect/driver/driver.hpp"
#include "collect/tracking/kernel_registry.hpp"

namespace coalesce {

// A graph's nodes in an order in which they could run one at a time.
struct GraphPlan {
  struct Node {
    CUgraphNode handle = nullptr;
    CUgraphNodeType type{};
    KernelEntry* kernel = nullptr;  // null unless it is a kernel node
    KernelCall call;
    std::vector<std::uint32_t> argument_words;  // which `call` views
    CUcontext context = nullptr;
    std::unique_ptr<GraphPlan> child;
  };

  std::vector<Node> nodes;  // the enabled ones
  bool has_branches = false;
  bool has_hidden_kernels = false;  // in the bodies of conditional nodes
  bool has_host_nodes = false;
  bool has_rival_host_nodes = false;  // in no order could each be sure not to wait for a later node
  bool waits_for_outside = false;     // for a semaphore or a value in memory
};

GraphPlan plan_graph(CUgraph graph, const std::set<CUgraphNode>& disabled, KernelRegistry& kernels);

// The kernel nodes in order, with those of child graphs.
void list_kernels(const GraphPlan& plan, std::vector<const GraphPlan::Node*>& kernels);

// Destroying one takes effect when its launch has finished.
struct DestroyExecutable {
  void operator()(CUgraphExec executable) const { driver.cuGraphExecDestroy(executable); }
};
using Executable = std::unique_ptr<CUgraphExec_st, DestroyExecutable>;

// Neighbouring nodes of a plan, chained in a graph of their own. Its cost does not depend on the rest of the
// plan.
Executable instantiate_stretch(std::span<const GraphPlan::Node> stretch, CUcontext context);

// A kernel node as an ordinary launch, which is the only kind that can be timed or sampled. The call may
// refer to `cluster`.
KernelCall single_call(const GraphPlan::Node& node, CUstream stream, CUlaunchAttribute& cluster);

}  // namespace coalesce
