#pragma once

#include <cupti_result.h>

#include <stdexcept>
#include <string>

#include "recording/recording.hpp"

namespace coalesce {

class CuptiError : public std::runtime_error {
 public:
  CuptiError(CUptiResult result, const char* call)
      : std::runtime_error(message(result, call)), status(result) {}

  CUptiResult status;

 private:
  static std::string message(CUptiResult result, const char* call) {
    const char* name = "an unknown error";
    cuptiGetResultString(result, &name);
    return std::string(call) + " returned " + name;
  }
};

inline void check(CUptiResult status, const char* call) {
  if (status != CUPTI_SUCCESS) throw CuptiError(status, call);
}

inline Note explain(const CuptiError& error) {
  switch (error.status) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return {NoteKind::counters_denied, error.what()};
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_OLD_PROFILER_API_INITIALIZED: return {NoteKind::counters_busy, error.what()};
    default: return {NoteKind::counters_unsupported, error.what()};
  }
}

// CUPTI's parameter blocks each carry their own size.
#define COALESCE_CUPTI_PARAMS(Type, ...) \
  Type { .structSize = Type##_STRUCT_SIZE __VA_OPT__(, ) __VA_ARGS__ }

}  // namespace coalesce
