#pragma once

// Kernels that are compiled when the benchmark runs, because a hundred sizes would take minutes of every
// build.

#include <cuda.h>

#include <future>

#include "support/nvrtc.hpp"
#include "timing.hpp"

namespace bench {

// Starts to compile a file of kernels/ for the GPU at hand.
inline std::future<std::string> start_compiling(const std::string& file,
                                                const std::vector<std::string>& options) {
  cudaDeviceProp device{};
  aligned::check_cuda(cudaGetDeviceProperties(&device, 0), "cudaGetDeviceProperties");
  const std::string source = "#include \"" ALIGNED_SOURCE_DIR "/bench/headers/kernels/" + file + "\"\n";
  return std::async(std::launch::async, compile_with_nvrtc, source, 10 * device.major + device.minor,
                    options);
}

class jit_module {
 public:
  explicit jit_module(const std::string& cubin) {
    check(cuModuleLoadData(&handle_, cubin.data()), "a module");
  }
  jit_module(const jit_module&) = delete;
  jit_module& operator=(const jit_module&) = delete;
  ~jit_module() { cuModuleUnload(handle_); }

  // Every kernel takes these four arguments.
  struct arguments {
    const void* in;
    void* out;
    std::size_t count;
    const unsigned* indices = nullptr;
  };

  work launch(const std::string& name, std::size_t blocks, unsigned threads, arguments with) const {
    CUfunction kernel = nullptr;
    check(cuModuleGetFunction(&kernel, handle_, name.c_str()), name);
    return [=]() mutable {
      void* pointers[] = {static_cast<void*>(&with.in), static_cast<void*>(&with.out), &with.count,
                          static_cast<void*>(&with.indices)};
      check(cuLaunchKernel(kernel, static_cast<unsigned>(blocks), 1, 1, threads, 1, 1, 0, nullptr, pointers,
                           nullptr),
            name);
    };
  }

 private:
  static void check(CUresult result, const std::string& what) {
    if (result == CUDA_SUCCESS) return;
    const char* cause = "unknown error";
    cuGetErrorString(result, &cause);
    throw std::runtime_error(what + " failed: " + cause);
  }

  CUmodule handle_ = nullptr;
};

}  // namespace bench
