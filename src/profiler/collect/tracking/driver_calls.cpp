#include "collect/tracking/driver_calls.hpp"

#include <cupti.h>

#include <array>

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

namespace coalesce {
namespace {

constexpr auto roles = [] {
  std::array<CallRole, CUPTI_DRIVER_TRACE_CBID_SIZE> table{};
  const auto assign = [&](CallRole role, std::initializer_list<CUpti_driver_api_trace_cbid> ids) {
    for (const auto id : ids) table[id] = role;
  };
  assign(CallRole::launch, {CALL(cuLaunchKernel), CALL(cuLaunchKernel_ptsz), CALL(cuLaunchKernelEx),
                            CALL(cuLaunchKernelEx_ptsz), CALL(cuLaunchCooperativeKernel),
                            CALL(cuLaunchCooperativeKernel_ptsz)});
  assign(CallRole::graph_launch, {CALL(cuGraphLaunch), CALL(cuGraphLaunch_ptsz)});
  assign(CallRole::graph_change, {CALL(cuGraphInstantiate),
                                  CALL(cuGraphInstantiate_v2),
                                  CALL(cuGraphInstantiateWithFlags),
                                  CALL(cuGraphInstantiateWithParams),
                                  CALL(cuGraphInstantiateWithParams_ptsz),
                                  CALL(cuGraphExecUpdate),
                                  CALL(cuGraphExecUpdate_v2),
                                  CALL(cuGraphExecDestroy),
                                  CALL(cuGraphNodeSetEnabled),
                                  CALL(cuGraphExecNodeSetParams),
                                  CALL(cuGraphExecKernelNodeSetParams),
                                  CALL(cuGraphExecKernelNodeSetParams_v2),
                                  CALL(cuGraphExecMemcpyNodeSetParams),
                                  CALL(cuGraphExecMemsetNodeSetParams),
                                  CALL(cuGraphExecHostNodeSetParams),
                                  CALL(cuGraphExecChildGraphNodeSetParams),
                                  CALL(cuGraphExecEventRecordNodeSetEvent),
                                  CALL(cuGraphExecEventWaitNodeSetEvent),
                                  CALL(cuGraphExecExternalSemaphoresSignalNodeSetParams),
                                  CALL(cuGraphExecExternalSemaphoresWaitNodeSetParams),
                                  CALL(cuGraphExecBatchMemOpNodeSetParams)});
  assign(CallRole::begin_capture,
         {CALL(cuStreamBeginCapture), CALL(cuStreamBeginCapture_ptsz), CALL(cuStreamBeginCapture_v2),
          CALL(cuStreamBeginCapture_v2_ptsz), CALL(cuStreamBeginCaptureToGraph),
          CALL(cuStreamBeginCaptureToGraph_ptsz)});
  assign(CallRole::end_capture, {CALL(cuStreamEndCapture), CALL(cuStreamEndCapture_ptsz)});
  assign(CallRole::create_stream,
         {CALL(cuStreamCreate), CALL(cuStreamCreateWithPriority), CALL(cuGreenCtxStreamCreate)});
  assign(CallRole::stream_wait,
         {CALL(cuStreamWaitValue32_v2), CALL(cuStreamWaitValue32_v2_ptsz), CALL(cuStreamWaitValue64_v2),
          CALL(cuStreamWaitValue64_v2_ptsz), CALL(cuStreamBatchMemOp_v2), CALL(cuStreamBatchMemOp_v2_ptsz),
          CALL(cuStreamAddCallback), CALL(cuStreamAddCallback_ptsz), CALL(cuLaunchHostFunc),
          CALL(cuLaunchHostFunc_ptsz), CALL(cuWaitExternalSemaphoresAsync),
          CALL(cuWaitExternalSemaphoresAsync_ptsz)});
  assign(CallRole::profiler_start, {CALL(cuProfilerStart)});
  assign(CallRole::profiler_stop, {CALL(cuProfilerStop)});
  assign(CallRole::load,
         {CALL(cuModuleLoad), CALL(cuModuleLoadData), CALL(cuModuleLoadDataEx), CALL(cuModuleLoadFatBinary),
          CALL(cuLibraryLoadData), CALL(cuLibraryLoadFromFile), CALL(cuLibraryGetKernel),
          CALL(cuLibraryGetModule), CALL(cuKernelGetFunction), CALL(cuModuleGetFunction)});
  assign(CallRole::unload, {CALL(cuModuleUnload), CALL(cuLibraryUnload)});
  assign(CallRole::change_state, {
                                     CALL(cuCtxDestroy_v2),
                                     CALL(cuDevicePrimaryCtxReset),
                                     CALL(cuDevicePrimaryCtxReset_v2),
                                     CALL(cuDevicePrimaryCtxRelease),
                                     CALL(cuDevicePrimaryCtxRelease_v2),
#include "memory_calls.inc"
                                 });
  assign(CallRole::may_fail, {CALL(cuCtxSynchronize), CALL(cuStreamSynchronize),
                              CALL(cuStreamSynchronize_ptsz), CALL(cuEventSynchronize)});
#if CUDA_VERSION >= 13000
  assign(CallRole::may_fail, {CALL(cuCtxSynchronize_v2)});
#endif
  return table;
}();

template <class Parameters>
const Parameters& as(const DriverCall& call) {
  return *static_cast<const Parameters*>(call.parameters);
}

// To the _ptsz entry points, stream 0 is the calling thread's own.
CUstream actual_stream(const DriverCall& call, CUstream stream) {
  const bool per_thread = call.id == CALL(cuLaunchKernel_ptsz) || call.id == CALL(cuLaunchKernelEx_ptsz) ||
                          call.id == CALL(cuLaunchCooperativeKernel_ptsz) ||
                          call.id == CALL(cuGraphLaunch_ptsz);
  return per_thread && stream == nullptr ? CU_STREAM_PER_THREAD : stream;
}

template <class Shape>
KernelCall shaped(const DriverCall& call, const Shape& shape, CUfunction handle, void** parameters,
                  void** extra) {
  return {handle,
          {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
          {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
          shape.sharedMemBytes,
          actual_stream(call, shape.hStream),
          parameters,
          extra};
}

CUresult repeat_change(const DriverCall& call, TrackedGraph& graph, CUgraphNode node) {
  switch (call.id) {
    case CALL(cuGraphNodeSetEnabled):
      graph.disabled.erase(node);
      if (as<cuGraphNodeSetEnabled_params>(call).isEnabled == 0) graph.disabled.insert(node);
      return CUDA_SUCCESS;
    case CALL(cuGraphExecNodeSetParams):
      return cuGraphNodeSetParams(node, as<cuGraphExecNodeSetParams_params>(call).nodeParams);
    case CALL(cuGraphExecKernelNodeSetParams_v2):
      return cuGraphKernelNodeSetParams(node, as<cuGraphExecKernelNodeSetParams_v2_params>(call).nodeParams);
    case CALL(cuGraphExecMemcpyNodeSetParams):
      return cuGraphMemcpyNodeSetParams(node, as<cuGraphExecMemcpyNodeSetParams_params>(call).copyParams);
    case CALL(cuGraphExecMemsetNodeSetParams):
      return cuGraphMemsetNodeSetParams(node, as<cuGraphExecMemsetNodeSetParams_params>(call).memsetParams);
    case CALL(cuGraphExecHostNodeSetParams):
      return cuGraphHostNodeSetParams(node, as<cuGraphExecHostNodeSetParams_params>(call).nodeParams);
    default: return CUDA_ERROR_NOT_SUPPORTED;
  }
}

}  // namespace

CallRole role_of(std::uint32_t id) { return id < roles.size() ? roles[id] : CallRole::unwatched; }

std::vector<std::uint32_t> calls_to_watch() {
  std::vector<std::uint32_t> ids;
  for (std::uint32_t id = 0; id < roles.size(); ++id) {
    if (roles[id] != CallRole::unwatched) ids.push_back(id);
  }
  return ids;
}

KernelCall kernel_call_of(const DriverCall& call) {
  if (call.id == CALL(cuLaunchKernel) || call.id == CALL(cuLaunchKernel_ptsz)) {
    const auto& given = as<cuLaunchKernel_params>(call);
    return shaped(call, given, given.f, given.kernelParams, given.extra);
  }
  if (call.id == CALL(cuLaunchKernelEx) || call.id == CALL(cuLaunchKernelEx_ptsz)) {
    const auto& given = as<cuLaunchKernelEx_params>(call);
    if (given.config == nullptr) return {};
    KernelCall launch = shaped(call, *given.config, given.f, given.kernelParams, given.extra);
    for (unsigned i = 0; given.config->attrs != nullptr && i < given.config->numAttrs; ++i) {
      const CUlaunchAttribute& attribute = given.config->attrs[i];
      if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        launch.cooperative = attribute.value.cooperative != 0;
    }
    return launch;
  }
  const auto& given = as<cuLaunchCooperativeKernel_params>(call);
  KernelCall launch = shaped(call, given, given.f, given.kernelParams, nullptr);
  launch.cooperative = true;
  return launch;
}

GraphLaunch graph_launch_of(const DriverCall& call) {
  auto& given = const_cast<cuGraphLaunch_params&>(as<cuGraphLaunch_params>(call));
  return {given.hGraph, actual_stream(call, given.hStream)};
}

const void* image_of(const DriverCall& call) {
  switch (call.id) {
    // The image is the second argument of all of these.
    case CALL(cuModuleLoadData):
    case CALL(cuModuleLoadDataEx):
    case CALL(cuModuleLoadFatBinary):
    case CALL(cuLibraryLoadData): return as<cuModuleLoadData_params>(call).image;
    default: return nullptr;
  }
}

std::string kernel_looked_up(const DriverCall& call) {
  const bool by_name = call.id == CALL(cuLibraryGetKernel) || call.id == CALL(cuModuleGetFunction);
  const char* name = by_name ? as<cuModuleGetFunction_params>(call).name : nullptr;
  return name != nullptr ? name : "";
}

// The variants of each call begin with the same arguments.
void follow_graph_change(const DriverCall& call, GraphRegistry& graphs) {
  switch (call.id) {
    case CALL(cuGraphInstantiate):
    case CALL(cuGraphInstantiate_v2):
    case CALL(cuGraphInstantiateWithFlags):
    case CALL(cuGraphInstantiateWithParams):
    case CALL(cuGraphInstantiateWithParams_ptsz): {
      const auto& given = as<cuGraphInstantiateWithFlags_params>(call);
      graphs.instantiated(*given.phGraphExec, given.hGraph);
      break;
    }
    case CALL(cuGraphExecUpdate):
    case CALL(cuGraphExecUpdate_v2): {
      const auto& given = as<cuGraphExecUpdate_v2_params>(call);
      graphs.instantiated(given.hGraphExec, given.hGraph);
      break;
    }
    case CALL(cuGraphExecDestroy): graphs.destroyed(as<cuGraphExecDestroy_params>(call).hGraphExec); break;
    default: {
      const auto& given = as<cuGraphNodeSetEnabled_params>(call);
      graphs.node_changed(given.hGraphExec, given.hNode, [&](TrackedGraph& graph, CUgraphNode node) {
        return repeat_change(call, graph, node);
      });
    }
  }
}

}  // namespace coalesce
