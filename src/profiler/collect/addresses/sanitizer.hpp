#pragma once

// Not sanitizer.h, which defines some of the structs that cupti.h does.
#include <sanitizer_callbacks.h>
#include <sanitizer_driver_cbid.h>
#include <sanitizer_patching.h>
#include <sanitizer_runtime_cbid.h>

#include <string>

#include "collect/driver/entry_points.hpp"

// clang-format off
#define COALESCE_SANITIZER_CALLS(X) \
  X(sanitizerGetResultString) X(sanitizerSubscribe) X(sanitizerEnableCallback) X(sanitizerAddPatches) \
  X(sanitizerPatchInstructions) X(sanitizerPatchModule) X(sanitizerUnpatchModule) \
  X(sanitizerSetCallbackData) X(sanitizerGetFunctionPcAndSize) X(sanitizerGetStreamHandle) \
  X(sanitizerMemcpyDeviceToHost) X(sanitizerMemcpyHostToDeviceAsync) X(sanitizerStreamSynchronize)
// clang-format on

#define COALESCE_CHECK_SANITIZER(function, ...) check(sanitizer.function(__VA_ARGS__), #function)

namespace coalesce {

struct Sanitizer {
  COALESCE_SANITIZER_CALLS(COALESCE_TABLE_MEMBER)
};

inline Sanitizer sanitizer;

inline void load_sanitizer(const std::string& file) {
  void* library = open_library(file);
  Sanitizer table;
  COALESCE_SANITIZER_CALLS(COALESCE_BIND_MEMBER)
  sanitizer = table;
}

inline void check(SanitizerResult status, const char* call) {
  if (status == SANITIZER_SUCCESS) return;
  const char* name = "an unknown error";
  sanitizer.sanitizerGetResultString(status, &name);
  throw std::runtime_error(std::string(call) + " returned " + name);
}

}  // namespace coalesce
