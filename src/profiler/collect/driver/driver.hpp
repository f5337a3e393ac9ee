#pragma once

#include <cuda.h>

#include <chrono>
#include <string>

#include "collect/driver/entry_points.hpp"
#include "recording/recording.hpp"

// clang-format off
#define COALESCE_DRIVER_CALLS(X) \
  X(cuInit) X(cuGetErrorName) X(cuDeviceGetCount) X(cuDeviceGetAttribute) X(cuDeviceGetName) \
  X(cuDeviceGetUuid) X(cuCtxGetCurrent) X(cuCtxGetDevice) X(cuCtxPushCurrent) X(cuCtxPopCurrent) \
  X(cuCtxRecordEvent) X(cuStreamCreate) X(cuStreamGetCtx) X(cuStreamIsCapturing) X(cuStreamQuery) \
  X(cuStreamSynchronize) X(cuThreadExchangeStreamCaptureMode) X(cuEventCreate) X(cuEventDestroy) \
  X(cuEventRecord) X(cuEventQuery) X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemGetInfo) \
  X(cuMemGetAddressRange) X(cuPointerGetAttributes) X(cuMemsetD8Async) X(cuMemcpyAsync) \
  X(cuModuleLoadDataEx) X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncGetName) X(cuFuncGetModule) \
  X(cuFuncLoad) X(cuFuncGetAttribute) X(cuFuncGetParamInfo) X(cuKernelGetName) X(cuKernelGetFunction) \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernelEx) X(cuGraphCreate) X(cuGraphClone) \
  X(cuGraphDestroy) X(cuGraphGetNodes) X(cuGraphGetEdges_v2) \
  X(cuGraphNodeGetType) X(cuGraphNodeFindInClone) X(cuGraphChildGraphNodeGetGraph) \
  X(cuGraphKernelNodeGetParams) X(cuGraphKernelNodeGetAttribute) X(cuGraphNodeSetParams) \
  X(cuGraphKernelNodeSetParams) X(cuGraphMemcpyNodeSetParams) X(cuGraphMemsetNodeSetParams) \
  X(cuGraphHostNodeSetParams) X(cuGraphInstantiateWithFlags) X(cuGraphExecGetFlags) X(cuGraphExecDestroy) \
  X(cuGraphLaunch) X(cuModuleGetGlobal) X(cuDriverGetVersion) X(cuCtxGetLimit) X(cuCtxSetLimit) \
  X(cuCtxGetFlags) X(cuFuncSetAttribute) X(cuCtxFromGreenCtx) X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuMemPrefetchAsync_v2) X(cuStreamWaitEvent) X(cuGraphAddNode_v2) \
  X(cuGraphMemcpyNodeGetParams) X(cuGraphMemsetNodeGetParams) X(cuGraphHostNodeGetParams) \
  X(cuGraphEventRecordNodeGetEvent) X(cuGraphEventWaitNodeGetEvent) X(cuGraphKernelNodeCopyAttributes)
// clang-format on

namespace coalesce {

// Every call that the collectors make of the driver.
struct Driver {
  COALESCE_DRIVER_CALLS(COALESCE_TABLE_MEMBER)
  // cuEventElapsedTime, by the name that CUDA 12's drivers know too.
  CUresult (*event_milliseconds)(float*, CUevent, CUevent) = nullptr;
};

inline Driver driver;

// Fills the table. Throws EngineUnavailable, with the driver's version if that is too old.
void load_driver(const std::string& file = "libcuda.so.1");

std::string error_name(CUresult status);

// Throws with the call's name in the message.
void check(CUresult status, const char* call);

#define COALESCE_CHECK(function, ...) check(driver.function(__VA_ARGS__), #function)

// An error that ends the context: a kernel went wrong while it ran.
bool is_device_fault(CUresult status);

std::uint32_t device_attribute(CUdevice device, CUdevice_attribute which);
Device describe_device(CUdevice device);
std::string uuid_of(CUdevice device);

int function_attribute(CUfunction function, CUfunction_attribute which);

class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context) { COALESCE_CHECK(cuCtxPushCurrent, context); }
  ~CurrentContext() { driver.cuCtxPopCurrent(nullptr); }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
};

// Without it, our queries and allocations would break a capture that the program has open on another stream.
class BesideCaptures {
 public:
  BesideCaptures() { driver.cuThreadExchangeStreamCaptureMode(&mode_); }
  ~BesideCaptures() { driver.cuThreadExchangeStreamCaptureMode(&mode_); }
  BesideCaptures(const BesideCaptures&) = delete;
  BesideCaptures& operator=(const BesideCaptures&) = delete;

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// Like cuEventSynchronize, but returns CUDA_ERROR_NOT_READY in the end: the work may be waiting for
// something that the program does only once its thread is let go.
CUresult wait_for(CUevent event, double patience_seconds);
CUresult wait_for(CUstream stream, double patience_seconds);

// The same for all that a context has queued. No stream may be capturing.
CUresult wait_until_idle(CUcontext context, double patience_seconds);

}  // namespace coalesce
