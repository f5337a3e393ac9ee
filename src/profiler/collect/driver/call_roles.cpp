// What each driver call is known to do. Calls go by their names, so that a later driver's variants of them
// are known too. One that is on no list is never taken for harmless.

#include <fnmatch.h>

#include <array>
#include <atomic>
#include <ranges>

#include "collect/driver/driver_calls.hpp"

namespace coalesce {
namespace {

struct CallsOfRole {
  CallRole role;
  const char* patterns;  // the first that matches decides
};

// Where the collector reads a call's arguments, its name is given with its version.
constexpr std::array<CallsOfRole, 30> known_calls{{
    {CallRole::launch, "cuLaunchKernel cuLaunchKernelEx cuLaunchCooperativeKernel"},
    {CallRole::graph_launch, "cuGraphLaunch"},
    {CallRole::graph_change,
     "cuGraphInstantiate cuGraphInstantiate_v2 cuGraphInstantiateWithFlags cuGraphInstantiateWithParams "
     "cuGraphExecUpdate cuGraphExecUpdate_v2 cuGraphExecDestroy cuGraphNodeSetEnabled cuGraphExec*NodeSet*"},
    {CallRole::begin_capture, "cuStreamBeginCapture*"},
    {CallRole::end_capture, "cuStreamEndCapture*"},
    {CallRole::create_stream, "cuStreamCreate* cuGreenCtxStreamCreate"},
    {CallRole::create_green_context, "cuGreenCtxCreate"},
    {CallRole::end_green_context, "cuGreenCtxDestroy"},
    {CallRole::stream_wait,
     "cuStreamWaitValue* cuStreamBatchMemOp* cuStreamAddCallback cuLaunchHostFunc* "
     "cuWaitExternalSemaphoresAsync"},
    {CallRole::record_event, "cuEventRecord cuEventRecordWithFlags"},
    {CallRole::read_event_time, "cuEventElapsedTime cuEventElapsedTime_v2"},
    {CallRole::profiler_start, "cuProfilerStart"},
    {CallRole::profiler_stop, "cuProfilerStop"},
    {CallRole::load,
     "cuModuleLoad cuModuleLoadData cuModuleLoadDataEx cuModuleLoadFatBinary cuLibraryLoadData "
     "cuLibraryLoadFromFile cuLibraryGetKernel cuLibraryGetModule cuKernelGetFunction cuModuleGetFunction"},
    {CallRole::unload, "cuModuleUnload cuLibraryUnload"},
    {CallRole::allocate,
     "cuMemAlloc_v2 cuMemAllocPitch_v2 cuMemAllocAsync cuMemAllocFromPoolAsync cuMemAllocManaged "
     "cuMemHostAlloc "
     "cuMemAllocHost_v2"},
    {CallRole::allocate_other, "cuMemCreate cuArrayCreate_v2 cuArray3DCreate_v2 cuMipmappedArrayCreate"},
    {CallRole::ask_for_free_memory, "cuMemGetInfo*"},
    {CallRole::map_physical, "cuMemMap"},
    {CallRole::set_access, "cuMemSetAccess"},
    {CallRole::release, "cuMemUnmap cuMemFree_v2 cuMemFreeAsync cuMemFreeHost"},
    {CallRole::share_memory,
     "cuMemHostRegister* cuIpcOpenMemHandle* cuImportExternalMemory cuExternalMemoryGetMapped* cuGraphics* "
     "cuGL* "
     "cuEGL* cuVDPAU* cuMemPoolImport* cuMemImportFromShareableHandle cuMemSetMemPool cuDeviceSetMemPool"},
    {CallRole::export_memory,
     "cuIpcGetMemHandle cuPointerSetAttribute cuMemGetHandleForAddressRange cuMemPoolExportPointer"},
    {CallRole::export_physical, "cuMemExportToShareableHandle"},
    {CallRole::enable_peers, "cuCtxEnablePeerAccess cuMemPoolSetAccess cuMulticastBind*"},
    {CallRole::end_context, "cuCtxDestroy* cuDevicePrimaryCtxReset* cuDevicePrimaryCtxRelease*"},
    {CallRole::synchronize, "cuCtxSynchronize* cuStreamSynchronize cuEventSynchronize"},
    {CallRole::ask_for_internals, "cuGetExportTable"},
    {CallRole::change_state,
     "cuMemcpy* cuMemset* cuStreamWriteValue* cuMemBatchDecompressAsync cuMemPrefetch* cuMemAdvise* "
     "cuMemDiscard* "
     "cuMemHostUnregister cuMemRelease cuMemMapArrayAsync cuMemPoolTrimTo cuMemPoolDestroy "
     "cuMemPoolExportToShareableHandle cuStreamAttachMemAsync cuStreamWaitEvent cuStreamDestroy* "
     "cuCtxRecordEvent "
     "cuCtxWaitEvent cuGreenCtxRecordEvent cuGreenCtxWaitEvent cuCtxSetLimit cuCtxSetFlags "
     "cuCtxSet*Config cuCtxResetPersistingL2Cache cuCtxDisablePeerAccess cuIpcCloseMemHandle cuArrayDestroy "
     "cuMipmappedArrayDestroy cuTexObjectDestroy cuSurfObjectDestroy cuTexRefSet* cuSurfRefSet* cuFuncSet* "
     "cuKernelSet* cuParamSet* cuLaunch cuLaunchGrid* cuGraphUpload cuDeviceGraphMemTrim cuMulticastUnbind "
     "cuSignalExternalSemaphoresAsync cuDestroyExternal* cuFlushGPUDirectRDMAWrites"},
    {CallRole::harmless,
     "cuInit cuGetError* cuGetProcAddress* cuDriverGet* cuDeviceGet* cuDeviceTotalMem* cuDeviceCanAccessPeer "
     "cuDeviceComputeCapability cuDevicePrimaryCtxGetState cuDevicePrimaryCtxRetain "
     "cuDevicePrimaryCtxSetFlags* "
     "cuDevice*egisterAsyncNotification cuDeviceSetGraphMemAttribute cuDevResource* cuDevSmResourceSplit* "
     "cuCtxCreate* cuCtxGet* cuCtxSetCurrent cuCtxPushCurrent* cuCtxPopCurrent* cuCtxFromGreenCtx "
     "cuCtxAttach "
     "cuGreenCtxGet* cuStreamGet* cuStreamQuery cuStreamIsCapturing cuStreamSetAttribute "
     "cuStreamCopyAttributes "
     "cuStreamUpdateCaptureDependencies* cuThreadExchangeStreamCaptureMode cuEventCreate* cuEventDestroy* "
     "cuEventQuery cuIpcGetEventHandle cuIpcOpenEventHandle cuImportExternalSemaphore cuModuleGet* "
     "cuModuleEnumerateFunctions cuLibraryGet* cuLibraryEnumerateKernels cuLink* cuFuncGet* cuFuncIsLoaded "
     "cuFuncLoad cuKernelGet* cuOccupancy* cuPointerGetAttribute* cuMemGetAccess cuMemGetAddressRange* "
     "cuMemGetAllocation* cuMemGetDefaultMemPool cuMemGetMemPool cuMemHostGet* cuMemRangeGet* "
     "cuMemAddressReserve "
     "cuMemAddressFree cuMemRetainAllocationHandle cuMemPoolCreate cuMemPoolGet* cuMemPoolSetAttribute "
     "cuMulticastCreate cuMulticastAddDevice cuMulticastGetGranularity cuArray*Get* cuMipmappedArrayGet* "
     "cuTexObjectCreate cuTexObjectGet* cuTexRefGet* cuSurfObjectCreate cuSurfObjectGet* cuSurfRefGet* "
     "cuTensorMap* cuUserObject* cuCoredump* cuLogs* cuProfilerInitialize cuGraphCreate cuGraphClone "
     "cuGraphDestroy* cuGraphAdd* cuGraphRemoveDependencies* cuGraphGet* cuGraph*NodeGet* cuGraph*NodeSet* "
     "cuGraphExecGet* cuGraphNodeFindInClone cuGraphKernelNodeCopyAttributes cuGraphConditionalHandleCreate "
     "cuGraphDebugDotPrint cuGraph*UserObject"},
}};

bool matches(std::string_view pattern, const std::string& name) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return name == pattern;
  return name.starts_with(pattern.substr(0, star)) &&
         fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0;
}

CallRole role_by_name(std::string name) {
  // These variants only choose another default stream.
  if (name.ends_with("_ptsz") || name.ends_with("_ptds")) name.erase(name.rfind('_'));
  for (const auto& [role, patterns] : known_calls) {
    for (const auto pattern : std::views::split(std::string_view(patterns), ' ')) {
      if (matches({pattern.begin(), pattern.end()}, name)) return role;
    }
  }
  return CallRole::unknown;
}

// Null for a call that is newer than the toolkit of this build.
const char* name_of_call(std::uint32_t id) {
  switch (id) {
#include "call_names.inc"
    default: return nullptr;
  }
}

constexpr std::uint32_t most_calls = 1280;

}  // namespace

CallRole role_of(const DriverCall& call) {
  static std::array<std::atomic<CallRole>, most_calls> by_id{};
  CallRole role = call.id < most_calls ? by_id[call.id].load(std::memory_order_relaxed) : CallRole::unknown;
  const char* name = role != CallRole::unknown          ? nullptr
                     : name_of_call(call.id) != nullptr ? name_of_call(call.id)
                                                        : call.name;
  if (name == nullptr) return role;
  role = role_by_name(name);
  if (call.id < most_calls) by_id[call.id].store(role, std::memory_order_relaxed);
  return role;
}

std::vector<std::uint32_t> calls_to_watch() {
  std::vector<std::uint32_t> ids;
  for (std::uint32_t id = 1; id < most_calls; ++id) {
    if (role_of({id}) != CallRole::harmless) ids.push_back(id);
  }
  return ids;
}

}  // namespace coalesce
