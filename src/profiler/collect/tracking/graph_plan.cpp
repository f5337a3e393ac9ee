#include "collect/tracking/graph_plan.hpp"

#include <map>

#include "collect/driver/driver.hpp"

namespace coalesce {
namespace {

std::vector<CUgraphNode> nodes_of(CUgraph graph) {
  std::size_t count = 0;
  COALESCE_CHECK(cuGraphGetNodes, graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) COALESCE_CHECK(cuGraphGetNodes, graph, nodes.data(), &count);
  return nodes;
}

std::vector<CUgraphNode> in_dependency_order(CUgraph graph, bool& has_branches) {
  std::size_t count = 0;
  COALESCE_CHECK(cuGraphGetEdges_v2, graph, nullptr, nullptr, nullptr, &count);
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (count > 0) COALESCE_CHECK(cuGraphGetEdges_v2, graph, from.data(), to.data(), kinds.data(), &count);

  std::multimap<CUgraphNode, CUgraphNode> successors;
  std::map<CUgraphNode, std::size_t> waiting_for;
  for (std::size_t i = 0; i < count; ++i) {
    successors.emplace(from[i], to[i]);
    ++waiting_for[to[i]];
  }
  std::vector<CUgraphNode> order = nodes_of(graph);
  std::erase_if(order, [&](CUgraphNode node) { return waiting_for.contains(node); });
  for (std::size_t i = 0; i < order.size(); ++i) {
    has_branches = has_branches || order.size() > i + 1;  // two nodes are ready at once
    for (auto [edge, end] = successors.equal_range(order[i]); edge != end; ++edge) {
      if (--waiting_for[edge->second] == 0) order.push_back(edge->second);
    }
  }
  return order;
}

CUlaunchAttribute attribute_of(CUgraphNode node, CUlaunchAttributeID id) {
  CUlaunchAttribute attribute{.id = id};
  COALESCE_CHECK(cuGraphKernelNodeGetAttribute, node, id, &attribute.value);
  return attribute;
}

void read_kernel_node(GraphPlan::Node& node, KernelRegistry& kernels) {
  CUDA_KERNEL_NODE_PARAMS parameters{};
  COALESCE_CHECK(cuGraphKernelNodeGetParams, node.handle, &parameters);
  node.call = {
      .handle = parameters.func != nullptr ? parameters.func : reinterpret_cast<CUfunction>(parameters.kern),
      .grid = {parameters.gridDimX, parameters.gridDimY, parameters.gridDimZ},
      .block = {parameters.blockDimX, parameters.blockDimY, parameters.blockDimZ},
      .shared_bytes = parameters.sharedMemBytes,
      .parameters = parameters.kernelParams,
      .extra = parameters.extra,
      .cooperative = attribute_of(node.handle, CU_LAUNCH_ATTRIBUTE_COOPERATIVE).value.cooperative != 0,
  };
  node.context = parameters.ctx;
  node.kernel = kernels.find(node.call.handle);
  if (node.kernel != nullptr) read_argument_words(node.call, node.kernel->parameters, node.argument_words);
  node.call.argument_words = node.argument_words;
}

}  // namespace

GraphPlan plan_graph(CUgraph graph, const std::set<CUgraphNode>& disabled, KernelRegistry& kernels) {
  GraphPlan plan{.graph = graph};
  for (CUgraphNode handle : in_dependency_order(graph, plan.has_branches)) {
    GraphPlan::Node node{.handle = handle};
    CUgraphNodeType type{};
    COALESCE_CHECK(cuGraphNodeGetType, handle, &type);
    if (disabled.contains(handle)) continue;
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) read_kernel_node(node, kernels);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      COALESCE_CHECK(cuGraphChildGraphNodeGetGraph, handle, &child);
      node.child = std::make_unique<GraphPlan>(plan_graph(child, disabled, kernels));
      plan.has_branches |= node.child->has_branches;
      plan.has_hidden_kernels |= node.child->has_hidden_kernels;
      plan.has_host_nodes |= node.child->has_host_nodes;
      plan.waits_for_outside |= node.child->waits_for_outside;
    }
    plan.has_host_nodes |= type == CU_GRAPH_NODE_TYPE_HOST;
    plan.has_hidden_kernels |= type == CU_GRAPH_NODE_TYPE_CONDITIONAL;
    plan.waits_for_outside |=
        type == CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT || type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP;
    plan.nodes.push_back(std::move(node));
  }
  return plan;
}

void list_kernels(const GraphPlan& plan, std::vector<const GraphPlan::Node*>& kernels) {
  for (const GraphPlan::Node& node : plan.nodes) {
    if (node.kernel != nullptr) kernels.push_back(&node);
    if (node.child) list_kernels(*node.child, kernels);
  }
}

Executable instantiate_stretch(const GraphPlan& plan, std::span<const GraphPlan::Node> stretch) {
  CUgraph copy = nullptr;
  COALESCE_CHECK(cuGraphClone, &copy, plan.graph);
  const std::unique_ptr<CUgraph_st, decltype(&cuGraphDestroy)> owner(copy, driver.cuGraphDestroy);
  const auto in_copy = [&](CUgraphNode original) {
    CUgraphNode node = nullptr;
    COALESCE_CHECK(cuGraphNodeFindInClone, &node, original, copy);
    return node;
  };
  std::vector<CUgraphNode> kept;
  for (const GraphPlan::Node& node : stretch) kept.push_back(in_copy(node.handle));
  const std::set<CUgraphNode> is_kept(kept.begin(), kept.end());
  const std::vector<CUgraphNode> all = nodes_of(copy);
  for (CUgraphNode node : all) {
    if (!is_kept.contains(node)) COALESCE_CHECK(cuGraphDestroyNode, node);
  }
  // A disabled node may have been all that ordered two others, so the stretch is chained. An edge that
  // exists already is refused, which does no harm.
  if (all.size() != plan.nodes.size()) {
    for (std::size_t i = 1; i < kept.size(); ++i)
      driver.cuGraphAddDependencies_v2(copy, &kept[i - 1], &kept[i], nullptr, 1);
  }
  CUgraphExec executable = nullptr;
  COALESCE_CHECK(cuGraphInstantiateWithFlags, &executable, copy, 0);
  return Executable(executable);
}

KernelCall single_call(const GraphPlan::Node& node, CUstream stream, CUlaunchAttribute& cluster) {
  KernelCall call = node.call;
  call.stream = stream;
  cluster = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  if (driver.cuGraphKernelNodeGetAttribute(node.handle, cluster.id, &cluster.value) == CUDA_SUCCESS &&
      cluster.value.clusterDim.x != 0) {
    call.attributes = {&cluster, 1};
  }
  return call;
}

}  // namespace coalesce
