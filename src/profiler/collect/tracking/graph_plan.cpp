#include "collect/tracking/graph_plan.hpp"

#include <cstring>
#include <deque>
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

CUgraphNodeType type_of(CUgraphNode node) {
  CUgraphNodeType type{};
  COALESCE_CHECK(cuGraphNodeGetType, node, &type);
  return type;
}

// A host function may wait for work on another branch, so it comes only when nothing else is ready.
std::vector<CUgraphNode> in_dependency_order(CUgraph graph, GraphPlan& plan) {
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
  std::deque<CUgraphNode> ready;
  const auto make_ready = [&](CUgraphNode node) {
    ready.insert(type_of(node) == CU_GRAPH_NODE_TYPE_HOST ? ready.end() : ready.begin(), node);
  };
  for (CUgraphNode node : nodes_of(graph)) {
    if (!waiting_for.contains(node)) make_ready(node);
  }
  std::vector<CUgraphNode> order;
  while (!ready.empty()) {
    order.push_back(ready.front());
    ready.pop_front();
    plan.has_branches |= !ready.empty();
    plan.has_rival_host_nodes |= !ready.empty() && type_of(order.back()) == CU_GRAPH_NODE_TYPE_HOST;
    for (auto [edge, end] = successors.equal_range(order.back()); edge != end; ++edge) {
      if (--waiting_for[edge->second] == 0) make_ready(edge->second);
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

CUgraphNodeParams parameters_of(const GraphPlan::Node& node, CUcontext context) {
  CUgraphNodeParams made;
  std::memset(&made, 0, sizeof made);  // the driver wants every unused byte to be zero
  made.type = node.type;
  switch (node.type) {
    case CU_GRAPH_NODE_TYPE_EMPTY: break;
    case CU_GRAPH_NODE_TYPE_KERNEL: {
      const KernelCall& call = node.call;
      CUDA_KERNEL_NODE_PARAMS kernel{};
      COALESCE_CHECK(cuGraphKernelNodeGetParams, node.handle, &kernel);
      made.kernel = {kernel.func,     call.grid.x,  call.grid.y,  call.grid.z,
                     call.block.x,    call.block.y, call.block.z, call.shared_bytes,
                     call.parameters, call.extra,   kernel.kern,  kernel.ctx};
      break;
    }
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      made.memcpy.copyCtx = context;
      COALESCE_CHECK(cuGraphMemcpyNodeGetParams, node.handle, &made.memcpy.copyParams);
      break;
    case CU_GRAPH_NODE_TYPE_MEMSET: {
      CUDA_MEMSET_NODE_PARAMS fill{};
      COALESCE_CHECK(cuGraphMemsetNodeGetParams, node.handle, &fill);
      made.memset = {fill.dst, fill.pitch, fill.value, fill.elementSize, fill.width, fill.height, context};
      break;
    }
    case CU_GRAPH_NODE_TYPE_HOST: {
      CUDA_HOST_NODE_PARAMS host{};
      COALESCE_CHECK(cuGraphHostNodeGetParams, node.handle, &host);
      made.host = {host.fn, host.userData};
      break;
    }
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      COALESCE_CHECK(cuGraphEventRecordNodeGetEvent, node.handle, &made.eventRecord.event);
      break;
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      COALESCE_CHECK(cuGraphEventWaitNodeGetEvent, node.handle, &made.eventWait.event);
      break;
    default: throw std::runtime_error("it has a kind of node that cannot be made again");
  }
  return made;
}

}  // namespace

GraphPlan plan_graph(CUgraph graph, const std::set<CUgraphNode>& disabled, KernelRegistry& kernels) {
  GraphPlan plan;
  for (CUgraphNode handle : in_dependency_order(graph, plan)) {
    GraphPlan::Node node{.handle = handle};
    const CUgraphNodeType type = node.type = type_of(handle);
    if (disabled.contains(handle)) continue;
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) read_kernel_node(node, kernels);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      COALESCE_CHECK(cuGraphChildGraphNodeGetGraph, handle, &child);
      node.child = std::make_unique<GraphPlan>(plan_graph(child, disabled, kernels));
      plan.has_rival_host_nodes |=
          node.child->has_rival_host_nodes || (plan.has_branches && node.child->has_host_nodes);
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

Executable instantiate_stretch(std::span<const GraphPlan::Node> stretch, CUcontext context) {
  CUgraph copy = nullptr;
  COALESCE_CHECK(cuGraphCreate, &copy, 0);
  const std::unique_ptr<CUgraph_st, decltype(&cuGraphDestroy)> owner(copy, driver.cuGraphDestroy);
  CUgraphNode last = nullptr;
  for (const GraphPlan::Node& node : stretch) {
    CUgraphNodeParams parameters = parameters_of(node, context);
    CUgraphNode before = last;
    COALESCE_CHECK(cuGraphAddNode_v2, &last, copy, &before, nullptr, before != nullptr ? 1 : 0, &parameters);
    if (node.type == CU_GRAPH_NODE_TYPE_KERNEL)
      COALESCE_CHECK(cuGraphKernelNodeCopyAttributes, last, node.handle);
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
