#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace aligned {
namespace detail {

inline bool is_captured(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &status) != cudaSuccess || status != cudaStreamCaptureStatusNone;
}

// From this address to the end of its allocation; 0 if the driver does not know it.
inline std::size_t bytes_behind(const void* address) {
  using query = int (*)(unsigned long long* start, std::size_t* bytes, unsigned long long address);
  static const query range_of = [] {
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuMemGetAddressRange", &function, 12000, cudaEnableDefault, nullptr);
#else
    cudaGetDriverEntryPoint("cuMemGetAddressRange", &function, cudaEnableDefault);
#endif
    return reinterpret_cast<query>(function);
  }();
  unsigned long long start = 0;
  std::size_t bytes = 0;
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const bool is_known = range_of != nullptr && range_of(&start, &bytes, number) == 0;
  return is_known ? static_cast<std::size_t>(start + bytes - number) : 0;
}

}  // namespace detail
}  // namespace aligned
