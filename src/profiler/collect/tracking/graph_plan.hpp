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
    KernelEntry* kernel = nullptr;  // null unless it is a kernel node
    KernelCall call;
    std::vector<std::uint32_t> argument_words;  // which `call` views
    CUcontext context = nullptr;
    std::unique_ptr<GraphPlan> child;
  };

  CUgraph graph = nullptr;
  std::vector<Node> nodes;  // the enabled ones
  bool has_branches = false;
  bool has_hidden_kernels = false;  // in the bodies of conditional nodes
  bool has_host_nodes = false;
  bool waits_for_outside = false;  // for a semaphore or a value in memory
};

GraphPlan plan_graph(CUgraph graph, const std::set<CUgraphNode>& disabled, KernelRegistry& kernels);

// The kernel nodes in order, with those of child graphs.
void list_kernels(const GraphPlan& plan, std::vector<const GraphPlan::Node*>& kernels);

// Destroying one takes effect when its launch has finished.
struct DestroyExecutable {
  void operator()(CUgraphExec executable) const { driver.cuGraphExecDestroy(executable); }
};
using Executable = std::unique_ptr<CUgraphExec_st, DestroyExecutable>;

// Neighbouring nodes of the plan, as a graph of their own.
Executable instantiate_stretch(const GraphPlan& plan, std::span<const GraphPlan::Node> stretch);

// A kernel node as an ordinary launch, which is the only kind that can be timed or sampled. The call may
// refer to `cluster`.
KernelCall single_call(const GraphPlan::Node& node, CUstream stream, CUlaunchAttribute& cluster);

}  // namespace coalesce
