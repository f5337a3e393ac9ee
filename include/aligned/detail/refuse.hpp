#pragma once

// For the misuses that no compiler can see. NDEBUG does not switch these checks off.

#include <aligned/detail/standard.hpp>

#if !defined(__CUDACC_RTC__)
#include <stdexcept>
#endif

#if defined(__CUDA_ARCH__) && !defined(__CUDACC_RTC__)
// What assert calls in a kernel. NVRTC declares it itself.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" __device__ void __assertfail(const char*, const char*, unsigned, const char*, size_t);
#endif

namespace aligned {
namespace detail {

// Throws std::invalid_argument on the host. In a kernel it fails as an assert does: the driver prints the
// message, and the launch ends with cudaErrorAssert.
ALIGNED_HOST_DEVICE inline void refuse(const char* message) {
#if defined(__CUDA_ARCH__)
  __assertfail(message, "aligned", 0, "", 1);
  __trap();
#else
  throw std::invalid_argument(message);
#endif
}

}  // namespace detail
}  // namespace aligned
