#include "collect/tracking/graph_changes.hpp"

#include <cupti.h>

#include "collect/driver/driver.hpp"

namespace coalesce {
namespace {

CUresult repeat_change(const DriverCall& call, TrackedGraph& graph, CUgraphNode node) {
  switch (call.id) {
    case COALESCE_CALL(cuGraphNodeSetEnabled):
      graph.disabled.erase(node);
      if (as<cuGraphNodeSetEnabled_params>(call).isEnabled == 0) graph.disabled.insert(node);
      return CUDA_SUCCESS;
    case COALESCE_CALL(cuGraphExecNodeSetParams):
      return driver.cuGraphNodeSetParams(node, as<cuGraphExecNodeSetParams_params>(call).nodeParams);
    case COALESCE_CALL(cuGraphExecKernelNodeSetParams_v2):
      return driver.cuGraphKernelNodeSetParams(node,
                                               as<cuGraphExecKernelNodeSetParams_v2_params>(call).nodeParams);
    case COALESCE_CALL(cuGraphExecMemcpyNodeSetParams):
      return driver.cuGraphMemcpyNodeSetParams(node,
                                               as<cuGraphExecMemcpyNodeSetParams_params>(call).copyParams);
    case COALESCE_CALL(cuGraphExecMemsetNodeSetParams):
      return driver.cuGraphMemsetNodeSetParams(node,
                                               as<cuGraphExecMemsetNodeSetParams_params>(call).memsetParams);
    case COALESCE_CALL(cuGraphExecHostNodeSetParams):
      return driver.cuGraphHostNodeSetParams(node, as<cuGraphExecHostNodeSetParams_params>(call).nodeParams);
    default: return CUDA_ERROR_NOT_SUPPORTED;
  }
}

}  // namespace

// The variants of each call begin with the same arguments.
void follow_graph_change(const DriverCall& call, GraphRegistry& graphs) {
  switch (call.id) {
    case COALESCE_CALL(cuGraphInstantiate):
    case COALESCE_CALL(cuGraphInstantiate_v2):
    case COALESCE_CALL(cuGraphInstantiateWithFlags):
    case COALESCE_CALL(cuGraphInstantiateWithParams):
    case COALESCE_CALL(cuGraphInstantiateWithParams_ptsz): {
      const auto& given = as<cuGraphInstantiateWithFlags_params>(call);
      graphs.instantiated(*given.phGraphExec, given.hGraph);
      return;
    }
    case COALESCE_CALL(cuGraphExecUpdate):
    case COALESCE_CALL(cuGraphExecUpdate_v2): {
      const auto& given = as<cuGraphExecUpdate_v2_params>(call);
      graphs.instantiated(given.hGraphExec, given.hGraph);
      return;
    }
    case COALESCE_CALL(cuGraphExecDestroy):
      graphs.destroyed(as<cuGraphExecDestroy_params>(call).hGraphExec);
      return;
    default: {
      const auto& given = as<cuGraphNodeSetEnabled_params>(call);
      graphs.node_changed(given.hGraphExec, given.hNode, [&](TrackedGraph& graph, CUgraphNode node) {
        return repeat_change(call, graph, node);
      });
    }
  }
}

}  // namespace coalesce
