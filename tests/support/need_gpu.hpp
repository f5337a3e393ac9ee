#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#if defined(__linux__)
#include <dlfcn.h>
#endif

namespace test_support {

// Why no kernel can run here, or nothing if one can.
inline std::string why_no_gpu() {
#if defined(__linux__)
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) return "no NVIDIA driver (libcuda.so.1)";
  const auto init = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  const int status = init(0);
  return status == 0 ? "" : "no usable GPU (cuInit returned " + std::to_string(status) + ")";
#else
  return "the GPU tests run on Linux only";
#endif
}

}  // namespace test_support

// Skips the test with the reason; fails it instead when ALIGNED_REQUIRE_GPU is set.
#define ALIGNED_NEED_GPU()                                                      \
  do {                                                                          \
    const std::string no_gpu_reason = test_support::why_no_gpu();               \
    if (no_gpu_reason.empty()) break;                                           \
    if (std::getenv("ALIGNED_REQUIRE_GPU") != nullptr) FAIL() << no_gpu_reason; \
    GTEST_SKIP() << no_gpu_reason;                                              \
  } while (false)
