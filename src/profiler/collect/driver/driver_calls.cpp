#include "collect/driver/driver_calls.hpp"

#include <cupti.h>

#include <array>

#define CALL COALESCE_CALL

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
#include "memory_calls.inc"
                                 });
  assign(CallRole::change_state, {CALL(cuMemHostUnregister)});
  assign(CallRole::end_context,
         {CALL(cuCtxDestroy_v2), CALL(cuDevicePrimaryCtxReset), CALL(cuDevicePrimaryCtxReset_v2),
          CALL(cuDevicePrimaryCtxRelease), CALL(cuDevicePrimaryCtxRelease_v2)});
  assign(CallRole::allocate,
         {CALL(cuMemAlloc_v2), CALL(cuMemAllocPitch_v2), CALL(cuMemAllocAsync), CALL(cuMemAllocAsync_ptsz)});
  assign(CallRole::create_physical, {CALL(cuMemCreate)});
  assign(CallRole::map_physical, {CALL(cuMemMap)});
  assign(CallRole::release,
         {CALL(cuMemUnmap), CALL(cuMemFree_v2), CALL(cuMemFreeAsync), CALL(cuMemFreeAsync_ptsz)});
  assign(CallRole::share_memory,
         {CALL(cuMemHostAlloc), CALL(cuMemAllocHost_v2), CALL(cuMemHostRegister_v2), CALL(cuMemAllocManaged),
          CALL(cuIpcOpenMemHandle), CALL(cuIpcOpenMemHandle_v2), CALL(cuImportExternalMemory),
          CALL(cuGraphicsMapResources), CALL(cuGraphicsMapResources_ptsz), CALL(cuMemAllocFromPoolAsync),
          CALL(cuMemAllocFromPoolAsync_ptsz), CALL(cuMemPoolImportPointer)});
  assign(CallRole::export_memory,
         {CALL(cuIpcGetMemHandle), CALL(cuPointerSetAttribute), CALL(cuMemGetHandleForAddressRange)});
  assign(CallRole::enable_peers,
         {CALL(cuCtxEnablePeerAccess), CALL(cuMemExportToShareableHandle),
          CALL(cuMemImportFromShareableHandle), CALL(cuMulticastBindMem), CALL(cuMulticastBindAddr),
          CALL(cuMemPoolSetAccess), CALL(cuDeviceSetMemPool)});
  assign(CallRole::synchronize, {CALL(cuCtxSynchronize), CALL(cuStreamSynchronize),
                                 CALL(cuStreamSynchronize_ptsz), CALL(cuEventSynchronize)});
#if CUDA_VERSION >= 13000
  assign(CallRole::synchronize, {CALL(cuCtxSynchronize_v2)});
#endif
  assign(CallRole::ask_for_internals, {CALL(cuGetExportTable)});
  return table;
}();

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

}  // namespace

CallRole role_of(std::uint32_t id) { return id < roles.size() ? roles[id] : CallRole::unwatched; }

std::vector<std::uint32_t> calls_to_watch() {
  std::vector<std::uint32_t> ids;
  for (std::uint32_t id = 0; id < roles.size(); ++id) {
    if (roles[id] != CallRole::unwatched) ids.push_back(id);
  }
  return ids;
}

std::vector<std::uint32_t> runtime_look_ups() {
  return {CUPTI_RUNTIME_TRACE_CBID_cudaFuncGetAttributes_v3020,
          CUPTI_RUNTIME_TRACE_CBID_cudaFuncSetAttribute_v9000,
          CUPTI_RUNTIME_TRACE_CBID_cudaFuncSetCacheConfig_v3020,
          CUPTI_RUNTIME_TRACE_CBID_cudaGetFuncBySymbol_v11000,
          CUPTI_RUNTIME_TRACE_CBID_cudaGetKernel_v12000,
          CUPTI_RUNTIME_TRACE_CBID_cudaOccupancyMaxActiveBlocksPerMultiprocessor_v6050,
          CUPTI_RUNTIME_TRACE_CBID_cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags_v7000};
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
    if (given.config->attrs != nullptr) launch.attributes = {given.config->attrs, given.config->numAttrs};
    for (const CUlaunchAttribute& attribute : launch.attributes) {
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

Allocation allocation_of(const DriverCall& call) {
  if (call.id == CALL(cuMemAllocPitch_v2)) {
    const auto& given = as<cuMemAllocPitch_v2_params>(call);
    return {*given.dptr, *given.pPitch * given.Height};
  }
  // The other calls that allocate begin with the same arguments.
  const auto& given = as<cuMemAlloc_v2_params>(call);
  return {*given.dptr, given.bytesize};
}

PhysicalMemory physical_memory_of(const DriverCall& call) {
  if (call.id == CALL(cuMemCreate)) {
    const auto& given = as<cuMemCreate_params>(call);
    return {*given.handle, given.prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE};
  }
  const auto& given = as<cuMemMap_params>(call);
  return {.handle = given.handle, .mapping = {given.ptr, given.size}};
}

Allocation range_of(const DriverCall& call) {
  switch (call.id) {
    case CALL(cuMemUnmap): return {as<cuMemUnmap_params>(call).ptr, as<cuMemUnmap_params>(call).size};
    case CALL(cuIpcGetMemHandle): return {as<cuIpcGetMemHandle_params>(call).dptr, 1};
    case CALL(cuPointerSetAttribute): return {as<cuPointerSetAttribute_params>(call).ptr, 1};
    case CALL(cuMemGetHandleForAddressRange): {
      const auto& given = as<cuMemGetHandleForAddressRange_params>(call);
      return {given.dptr, given.size};
    }
    default: return {as<cuMemFree_v2_params>(call).dptr, 1};
  }
}

}  // namespace coalesce
