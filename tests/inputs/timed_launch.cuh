#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

// Launches each kernel once. If the program has an argument, the kernel then runs that many times more, and
// its mean time is printed.
class TimedLaunches {
 public:
  TimedLaunches(int argc, char** argv) : repeats_(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0) {}

  template <class... Parameters, class... Arguments>
  void run(const char* name, void (*kernel)(Parameters...), dim3 grid, dim3 block,
           Arguments... arguments) const {
    kernel<<<grid, block, dynamic_shared_bytes>>>(Parameters(arguments)...);
    if (repeats_ == 0) return;
    cudaEvent_t start = nullptr, stop = nullptr;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    for (long r = 0; r < repeats_; ++r)
      kernel<<<grid, block, dynamic_shared_bytes>>>(Parameters(arguments)...);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    std::printf("%s\t%.1f us\n", name, 1000.0 * milliseconds / static_cast<double>(repeats_));
  }

  static int exit_status() {
    const cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return status == cudaSuccess ? 0 : 1;
  }

  size_t dynamic_shared_bytes = 0;

 private:
  long repeats_;
};

#define RUN(kernel, ...) launches.run(#kernel, kernel, __VA_ARGS__)
