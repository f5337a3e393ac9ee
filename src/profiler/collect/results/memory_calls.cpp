#include "collect/results/memory_calls.hpp"

#include <cupti.h>

namespace coalesce {
namespace {

// CUDA_MEMCPY2D and CUDA_MEMCPY3D share these members.
template <class Copy>
std::optional<MemoryCopy> copy_of_rows(const Copy& copy, std::uint64_t rows_before, std::uint64_t rows) {
  const auto address = [](CUmemorytype type, CUdeviceptr device, const void* host) -> std::uint64_t {
    if (type == CU_MEMORYTYPE_ARRAY) return 0;
    return type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uint64_t>(host) : device;
  };
  const std::uint64_t source = address(copy.srcMemoryType, copy.srcDevice, copy.srcHost);
  if (source == 0 || copy.Height == 0) return std::nullopt;
  return MemoryCopy{{source + (rows_before + copy.srcY) * copy.srcPitch + copy.srcXInBytes,
                     (rows - 1) * copy.srcPitch + copy.WidthInBytes},
                    address(copy.dstMemoryType, copy.dstDevice, copy.dstHost)};
}

}  // namespace

// In each group, the calls begin with the same arguments.
std::optional<NewBuffer> buffer_made_by(const DriverCall& call) {
  const auto allocated = [&](BufferKind kind) {
    const Allocation allocation = allocation_of(call);
    return Buffer{kind, allocation.base, allocation.bytes};
  };
  switch (call.id) {
    case COALESCE_CALL(cuMemAlloc_v2): return NewBuffer{allocated(BufferKind::device)};
    case COALESCE_CALL(cuMemAllocManaged): return NewBuffer{allocated(BufferKind::managed)};
    case COALESCE_CALL(cuMemHostAlloc):
    case COALESCE_CALL(cuMemAllocHost_v2): return NewBuffer{allocated(BufferKind::pinned)};
    case COALESCE_CALL(cuMemAllocAsync):
    case COALESCE_CALL(cuMemAllocAsync_ptsz):
    case COALESCE_CALL(cuMemAllocFromPoolAsync):
    case COALESCE_CALL(cuMemAllocFromPoolAsync_ptsz):
      return NewBuffer{.buffer = allocated(BufferKind::device), .is_stream_ordered = true};
    case COALESCE_CALL(cuMemAllocPitch_v2): {
      Buffer buffer = allocated(BufferKind::device);
      buffer.pitch = *as<cuMemAllocPitch_v2_params>(call).pPitch;
      buffer.width = as<cuMemAllocPitch_v2_params>(call).WidthInBytes;
      return NewBuffer{buffer};
    }
    case COALESCE_CALL(cuMemHostRegister_v2): {
      const auto& given = as<cuMemHostRegister_v2_params>(call);
      return NewBuffer{
          .buffer = {BufferKind::pinned, reinterpret_cast<std::uint64_t>(given.p), given.bytesize},
          .has_contents = true};
    }
    default: return std::nullopt;
  }
}

std::optional<std::uint64_t> address_freed_by(const DriverCall& call) {
  switch (call.id) {
    case COALESCE_CALL(cuMemFree_v2):
    case COALESCE_CALL(cuMemFreeAsync):
    case COALESCE_CALL(cuMemFreeAsync_ptsz): return as<cuMemFree_v2_params>(call).dptr;
    case COALESCE_CALL(cuMemFreeHost):
    case COALESCE_CALL(cuMemHostUnregister):
      return reinterpret_cast<std::uint64_t>(as<cuMemFreeHost_params>(call).p);
    default: return std::nullopt;
  }
}

std::optional<MemoryCopy> copy_made_by(const DriverCall& call) {
  switch (call.id) {
    case COALESCE_CALL(cuMemcpy):
    case COALESCE_CALL(cuMemcpy_ptds):
    case COALESCE_CALL(cuMemcpyAsync):
    case COALESCE_CALL(cuMemcpyAsync_ptsz):
    case COALESCE_CALL(cuMemcpyDtoD_v2):
    case COALESCE_CALL(cuMemcpyDtoD_v2_ptds):
    case COALESCE_CALL(cuMemcpyDtoDAsync_v2):
    case COALESCE_CALL(cuMemcpyDtoDAsync_v2_ptsz): {
      const auto& given = as<cuMemcpy_params>(call);
      return MemoryCopy{{given.src, given.ByteCount}, given.dst};
    }
    case COALESCE_CALL(cuMemcpyDtoH_v2):
    case COALESCE_CALL(cuMemcpyDtoH_v2_ptds):
    case COALESCE_CALL(cuMemcpyDtoHAsync_v2):
    case COALESCE_CALL(cuMemcpyDtoHAsync_v2_ptsz): {
      const auto& given = as<cuMemcpyDtoH_v2_params>(call);
      return MemoryCopy{{given.srcDevice, given.ByteCount}, reinterpret_cast<std::uint64_t>(given.dstHost)};
    }
    case COALESCE_CALL(cuMemcpy2D_v2):
    case COALESCE_CALL(cuMemcpy2D_v2_ptds):
    case COALESCE_CALL(cuMemcpy2DUnaligned_v2):
    case COALESCE_CALL(cuMemcpy2DUnaligned_v2_ptds):
    case COALESCE_CALL(cuMemcpy2DAsync_v2):
    case COALESCE_CALL(cuMemcpy2DAsync_v2_ptsz): {
      const CUDA_MEMCPY2D* copy = as<cuMemcpy2D_v2_params>(call).pCopy;
      return copy != nullptr ? copy_of_rows(*copy, 0, copy->Height) : std::nullopt;
    }
    case COALESCE_CALL(cuMemcpy3D_v2):
    case COALESCE_CALL(cuMemcpy3D_v2_ptds):
    case COALESCE_CALL(cuMemcpy3DAsync_v2):
    case COALESCE_CALL(cuMemcpy3DAsync_v2_ptsz): {
      const CUDA_MEMCPY3D* copy = as<cuMemcpy3D_v2_params>(call).pCopy;
      if (copy == nullptr || copy->Depth == 0) return std::nullopt;
      return copy_of_rows(*copy, copy->srcZ * copy->srcHeight,
                          (copy->Depth - 1) * copy->srcHeight + copy->Height);
    }
    default: return std::nullopt;
  }
}

}  // namespace coalesce
