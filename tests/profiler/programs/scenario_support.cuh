#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

constexpr unsigned blocks = 64;
constexpr unsigned threads = 256;
constexpr unsigned elements = 2 * blocks * threads;

template <class Status>
void must(Status status) {
  if (static_cast<int>(status) == 0) return;
  std::printf("CUDA error %d\n", static_cast<int>(status));
  std::exit(1);
}

// Driver calls go through the runtime, so that the program also starts where there is no driver.
template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
  must(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
  return reinterpret_cast<Function*>(function);
}
#define DRIVER(name) driver_function<decltype(name)>(#name)

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Touches every second element: 50% efficient, 4,096 sectors. Different tags do not commute.
template <int Tag>
__global__ void bump(unsigned* data) {
  data[2 * thread_index()] = data[2 * thread_index()] * 3 + Tag;
}

template <int = 0>
__global__ void raise_flag(int* flag) {
  atomicExch(flag, 1);
}

template <int = 0>
__global__ void wait_for_kernel(int* flag, unsigned* data) {
  while (atomicAdd(flag, 0) == 0) {
  }
  data[thread_index()] += 7;
}

inline void print_checksum(const unsigned* data) {
  must(cudaDeviceSynchronize());
  std::vector<unsigned> copy(elements);
  must(cudaMemcpy(copy.data(), data, elements * sizeof *data, cudaMemcpyDefault));
  unsigned sum = 0;
  for (const unsigned value : copy) sum = sum * 31 + value;
  std::printf("checksum %u\n", sum);
  std::fflush(stdout);
}

struct Buffer {
  Buffer() {
    must(cudaMalloc(&data, elements * sizeof *data));
    must(cudaMemset(data, 0, elements * sizeof *data));
    must(cudaDeviceSynchronize());
  }
  ~Buffer() { cudaFree(data); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  void print() const { print_checksum(data); }

  unsigned* data = nullptr;
};

struct Stream {
  Stream() { must(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)); }
  ~Stream() { cudaStreamDestroy(handle); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  operator cudaStream_t() const { return handle; }

  cudaStream_t handle = nullptr;
};

// Puts a function on the list from which the program's argument picks one.
struct Scenario {
  Scenario(const char* name, void (*run)()) { all()[name] = run; }

  static std::map<std::string, void (*)()>& all() {
    static std::map<std::string, void (*)()> by_name;
    return by_name;
  }
};
