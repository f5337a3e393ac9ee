#pragma once

#include <aligned/detail/runtime_queries.hpp>

#include <initializer_list>

namespace aligned {
namespace detail {

// Arrays that may not fit together would push one another out before the kernel starts.
inline std::size_t most_prefetched_bytes() {
  static const std::size_t most = [] {
    std::size_t unused = 0, all = 0;
    return cudaMemGetInfo(&unused, &all) == cudaSuccess ? all / 4 : 0;
  }();
  return most;
}

inline void prefetch_array(const void* array, int device, cudaStream_t stream) {
  cudaPointerAttributes memory{};
  if (array == nullptr || cudaPointerGetAttributes(&memory, array) != cudaSuccess ||
      memory.type != cudaMemoryTypeManaged)
    return;
  const std::size_t bytes = bytes_behind(array);
  if (bytes == 0 || bytes > most_prefetched_bytes()) return;
#if CUDART_VERSION >= 13000
  cudaMemLocation gpu{};
  gpu.type = cudaMemLocationTypeDevice;
  gpu.id = device;
  cudaMemPrefetchAsync(array, bytes, gpu, 0, stream);
#else
  cudaMemPrefetchAsync(array, bytes, device, stream);
#endif
}

}  // namespace detail

// Moves managed arrays to the current GPU ahead of a launch on that stream, each from its pointer to the end
// of its allocation. It is only a hint: it skips other memory, and leaves cudaGetLastError as it was.
inline void prefetch(std::initializer_list<const volatile void*> arrays, cudaStream_t stream = nullptr) {
  if (cudaPeekAtLastError() != cudaSuccess) return;
  int device = 0, moves_on_demand = 0;
  if (cudaGetDevice(&device) == cudaSuccess &&
      cudaDeviceGetAttribute(&moves_on_demand, cudaDevAttrConcurrentManagedAccess, device) == cudaSuccess &&
      moves_on_demand != 0 && !detail::is_captured(stream)) {
    for (const volatile void* array : arrays)
      detail::prefetch_array(const_cast<const void*>(array), device, stream);
  }
  static_cast<void>(cudaGetLastError());
}

}  // namespace aligned
