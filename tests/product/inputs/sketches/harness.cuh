// What the sketches' checks need, on a GPU or with a block's threads played by the host's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <vector>

#if defined(__CUDACC__)

inline bool can_run() { return cudaFree(nullptr) == cudaSuccess; }

inline void finish() {
  const cudaError_t error = cudaDeviceSynchronize() == cudaSuccess ? cudaGetLastError() : cudaErrorLaunchFailure;
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

inline void* allocate(size_t bytes) {
  void* memory = nullptr;
  cudaMallocManaged(&memory, bytes);
  finish();
  return memory;
}

inline void release(void* memory) { cudaFree(memory); }

#else

#include <atomic>
#include <barrier>
#include <deque>
#include <thread>

#define __global__
#define __device__
#define __shared__ static

struct dim3 {
  dim3(unsigned across = 1, unsigned down = 1) : x(across), y(down) {}
  unsigned x, y;
};

inline dim3 gridDim, blockDim, blockIdx;
inline thread_local dim3 threadIdx;
inline std::barrier<>* block_barrier;
inline std::deque<std::barrier<>> warp_barriers;

inline bool can_run() { return true; }
inline void finish() {}
inline void* allocate(size_t bytes) { return std::aligned_alloc(256, (bytes + 255) / 256 * 256); }
inline void release(void* memory) { std::free(memory); }
inline void __syncthreads() { block_barrier->arrive_and_wait(); }
inline int atomicAdd(int* address, int value) { return std::atomic_ref(*address).fetch_add(value); }

inline float __shfl_xor_sync(unsigned, float value, unsigned mask) {
  static float values[1024];
  values[threadIdx.x] = value;
  warp_barriers[threadIdx.x / 32].arrive_and_wait();
  value = values[threadIdx.x ^ mask];
  warp_barriers[threadIdx.x / 32].arrive_and_wait();
  return value;
}

// Threads that never wait for each other can run one after the other.
template <class Kernel>
void on_host(bool waits, dim3 grid, dim3 block, Kernel kernel) {
  gridDim = grid;
  blockDim = block;
  for (unsigned each = 0; each < grid.x * grid.y; ++each) {
    blockIdx = {each % grid.x, each / grid.x};
    std::barrier<> barrier(block.x * block.y);
    block_barrier = &barrier;
    warp_barriers.clear();
    while (warp_barriers.size() < block.x * block.y / 32) warp_barriers.emplace_back(32);
    std::vector<std::jthread> threads;
    for (unsigned thread = 0; thread < block.x * block.y; ++thread) {
      const auto run = [&, thread] {
        threadIdx = {thread % block.x, thread / block.x};
        kernel();
      };
      if (waits) {
        threads.emplace_back(run);
      } else {
        run();
      }
    }
  }
}

#endif

constexpr int awkward_sizes[] = {1, 31, 33, 257, 1003};

inline unsigned blocks_for(int count) { return (count + 255) / 256; }

// An array for the sketch, and a copy for the plain code. Both go on past the end, where nothing may change.
template <class T>
struct Twins {
  static constexpr int beyond = 300;

  // Its numbers are small and whole, so that sums of them are exact in any order.
  template <class Number = T>
  explicit Twins(int count, Number = {}) : plain(count + beyond), data(static_cast<T*>(allocate(bytes()))) {
    std::vector<Number> numbers(bytes() / sizeof(Number));
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<Number>(1 + i * 7 % 13);
    std::memcpy(static_cast<void*>(plain.data()), numbers.data(), bytes());
    std::memcpy(static_cast<void*>(data), numbers.data(), bytes());
  }
  Twins(const Twins&) = delete;
  ~Twins() { release(data); }

  size_t bytes() const { return plain.size() * sizeof(T); }
  bool agree() const { return finish(), std::memcmp(plain.data(), data, bytes()) == 0; }

  std::vector<T> plain;
  T* data;
};
