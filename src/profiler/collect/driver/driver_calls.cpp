#include "collect/driver/driver_calls.hpp"

#include <cupti.h>

#include "collect/driver/driver.hpp"

#define CALL COALESCE_CALL

namespace coalesce {
namespace {

// To the _ptsz entry points, stream 0 is the calling thread's own.
CUstream actual_stream(const DriverCall& call, CUstream stream) {
  const bool per_thread = call.id == CALL(cuLaunchKernel_ptsz) || call.id == CALL(cuLaunchKernelEx_ptsz) ||
                          call.id == CALL(cuLaunchCooperativeKernel_ptsz) ||
                          call.id == CALL(cuGraphLaunch_ptsz) || call.id == CALL(cuEventRecord_ptsz) ||
                          call.id == CALL(cuEventRecordWithFlags_ptsz);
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

// A pool may hold any kind of memory.
std::optional<Residence> residence_of(const DriverCall& call) {
  switch (call.id) {
    case CALL(cuMemAlloc_v2):
    case CALL(cuMemAllocPitch_v2): return Residence::device;
    case CALL(cuMemAllocManaged): return Residence::managed;
    case CALL(cuMemHostAlloc):
    case CALL(cuMemAllocHost_v2): return Residence::pinned;
    default: return residence_of(allocation_of(call).base);
  }
}

std::uint64_t bytes_wanted_by(const DriverCall& call) {
  constexpr std::uint64_t widest_texel = 16;
  switch (call.id) {
    case CALL(cuMemHostAlloc):
    case CALL(cuMemAllocHost_v2): return 0;
    case CALL(cuMemAllocPitch_v2):
      return as<cuMemAllocPitch_v2_params>(call).WidthInBytes * as<cuMemAllocPitch_v2_params>(call).Height;
    case CALL(cuArrayCreate_v2): {
      const CUDA_ARRAY_DESCRIPTOR* array = as<cuArrayCreate_v2_params>(call).pAllocateArray;
      return array == nullptr ? 0 : widest_texel * array->Width * array->Height;
    }
    case CALL(cuArray3DCreate_v2):
    case CALL(cuMipmappedArrayCreate): {
      const CUDA_ARRAY3D_DESCRIPTOR* array = as<cuArray3DCreate_v2_params>(call).pAllocateArray;
      return array == nullptr
                 ? 0
                 : widest_texel * array->Width * array->Height * std::max<std::size_t>(array->Depth, 1);
    }
    default: return as<cuMemAlloc_v2_params>(call).bytesize;
  }
}

std::optional<Allocation> range_opened_to_host(const DriverCall& call) {
  const auto& given = as<cuMemSetAccess_params>(call);
  const auto is_host = [](const CUmemAccessDesc& each) {
    return each.location.type != CU_MEM_LOCATION_TYPE_DEVICE;
  };
  if (std::ranges::none_of(std::span(given.desc, given.count), is_host)) return std::nullopt;
  return Allocation{given.ptr, given.size};
}

bool opens_to_peers(const DriverCall& call) {
  const auto& given = as<cuMemSetAccess_params>(call);
  CUdevice own = 0;
  return driver.cuCtxGetDevice(&own) != CUDA_SUCCESS ||
         std::ranges::any_of(std::span(given.desc, given.count), [&](const CUmemAccessDesc& each) {
           return each.location.type == CU_MEM_LOCATION_TYPE_DEVICE && each.location.id != own;
         });
}

// The variants of these calls begin with the same arguments.
EventRecord event_record_of(const DriverCall& call) {
  const auto& given = as<cuEventRecord_params>(call);
  return {given.hEvent, actual_stream(call, given.hStream)};
}

EventReading event_reading_of(const DriverCall& call) {
  struct Arguments {
    float* milliseconds;
    CUevent start, end;
  };
  return {*as<Arguments>(call).milliseconds, as<Arguments>(call).start, as<Arguments>(call).end};
}

PhysicalMemory physical_memory_of(const DriverCall& call) {
  if (call.id == CALL(cuMemExportToShareableHandle))
    return {as<cuMemExportToShareableHandle_params>(call).handle};
  if (call.id == CALL(cuMemCreate)) {
    const auto& given = as<cuMemCreate_params>(call);
    return {*given.handle, given.prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE};
  }
  if (call.id != CALL(cuMemMap)) return {};
  const auto& given = as<cuMemMap_params>(call);
  return {.handle = given.handle, .mapping = {given.ptr, given.size}};
}

Allocation range_of(const DriverCall& call) {
  switch (call.id) {
    case CALL(cuMemUnmap): return {as<cuMemUnmap_params>(call).ptr, as<cuMemUnmap_params>(call).size};
    case CALL(cuIpcGetMemHandle): return {as<cuIpcGetMemHandle_params>(call).dptr, 1};
    case CALL(cuMemPoolExportPointer): return {as<cuMemPoolExportPointer_params>(call).ptr, 1};
    case CALL(cuPointerSetAttribute): return {as<cuPointerSetAttribute_params>(call).ptr, 1};
    case CALL(cuMemGetHandleForAddressRange): {
      const auto& given = as<cuMemGetHandleForAddressRange_params>(call);
      return {given.dptr, given.size};
    }
    default: return {as<cuMemFree_v2_params>(call).dptr, 1};
  }
}

}  // namespace coalesce
