#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace aligned {

// A failed CUDA runtime call. The message names the call and the cause.
class cuda_error : public std::runtime_error {
 public:
  cuda_error(cudaError_t code, const std::string& call)
      : std::runtime_error(call + " failed: " + cudaGetErrorString(code)), code_(code) {}

  cudaError_t code() const noexcept { return code_; }

 private:
  cudaError_t code_;
};

inline void check_cuda(cudaError_t code, const char* call) {
  if (code == cudaSuccess) return;
  // Otherwise the next launch's check would report this error again, as its own.
  static_cast<void>(cudaGetLastError());
  throw cuda_error(code, call);
}

}  // namespace aligned
