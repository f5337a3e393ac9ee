#pragma once

#include <cupti_result.h>

#include <stdexcept>
#include <string>

namespace coalesce {

class CuptiError : public std::runtime_error {
 public:
  CuptiError(CUptiResult result, const char* call) : std::runtime_error(message(result, call)), status(result) {}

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

// CUPTI's parameter blocks each carry their own size.
#define COALESCE_CUPTI_PARAMS(Type, ...) \
  Type { .structSize = Type##_STRUCT_SIZE __VA_OPT__(, ) __VA_ARGS__ }

}  // namespace coalesce
