#pragma once

#include <cuda.h>

#include <chrono>
#include <stdexcept>
#include <string>

#include "recording/recording.hpp"

namespace coalesce {

std::string error_name(CUresult status);

// Throws with the call's name in the message.
void check(CUresult status, const char* call);

#define COALESCE_CHECK(function, ...) check(function(__VA_ARGS__), #function)

// An error that ends the context: a kernel went wrong while it ran.
bool is_device_fault(CUresult status);

Device describe_device(CUdevice device);
std::string uuid_of(CUdevice device);

class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context) { COALESCE_CHECK(cuCtxPushCurrent, context); }
  ~CurrentContext() { cuCtxPopCurrent(nullptr); }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
};

// Like cuCtxSynchronize, but returns CUDA_ERROR_NOT_READY in the end: the earlier work may be waiting for
// something that the program does only after this launch. No stream may be capturing.
CUresult wait_until_idle(CUcontext context, std::chrono::milliseconds patience);

}  // namespace coalesce
