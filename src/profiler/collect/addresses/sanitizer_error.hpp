#pragma once

#include <sanitizer_result.h>

#include <stdexcept>
#include <string>

namespace coalesce {

inline void check(SanitizerResult status, const char* call) {
  if (status == SANITIZER_SUCCESS) return;
  const char* name = "an unknown error";
  sanitizerGetResultString(status, &name);
  throw std::runtime_error(std::string(call) + " returned " + name);
}

}  // namespace coalesce
