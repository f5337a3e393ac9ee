// The kernels of contention_speed.cpp, which compiles them with NVRTC.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <aligned/shared_tile.hpp>
#include <aligned/warp_atomic.hpp>

// A block of 256 threads turns one tile of a square matrix.
template <class Tile>
__device__ void transpose(const float* in, float* out, size_t side) {
  __shared__ Tile tile;
  const unsigned lane = threadIdx.x % 32;
  const unsigned tiles = static_cast<unsigned>(side) / 32;
  const size_t left = blockIdx.x % tiles * 32;
  const size_t top = blockIdx.x / tiles * 32;
  for (unsigned k = 0, row = threadIdx.x / 32; k < 4; ++k, row += 8)
    tile[row][lane] = in[(top + row) * side + left + lane];
  __syncthreads();
  for (unsigned k = 0, row = threadIdx.x / 32; k < 4; ++k, row += 8)
    out[(left + row) * side + top + lane] = tile[lane][row];
}

// Each addend is 0 or 1, so the sums are exact in any order.
template <class T, class Add>
__device__ void histogram(const unsigned* in, T* sums, size_t bins, Add add) {
  unsigned hash = in[blockIdx.x * blockDim.x + threadIdx.x] * 2654435761U;
  hash ^= hash >> 15U;
  const unsigned bin = hash & static_cast<unsigned>(bins - 1);
  add(sums + bin, static_cast<T>(hash >> 31U), bin);
}

template <class T>
__device__ void add_by_groups(T* address, T value, unsigned bin) {
  namespace groups = cooperative_groups;
  const auto peers = groups::labeled_partition(groups::coalesced_threads(), bin);
  const T sum = groups::reduce(peers, value, groups::plus<T>());
  if (peers.thread_rank() == 0) atomicAdd(address, sum);
}

#define TRANSPOSE(name, ...)                                                         \
  extern "C" __global__ void name(const float* in, float* out, size_t side, void*) { \
    transpose<__VA_ARGS__>(in, out, side);                                           \
  }
TRANSPOSE(plain_tile, float[32][32])
TRANSPOSE(padded_by_hand, float[32][33])
TRANSPOSE(padded_tile, aligned::padded_tile<float, 32, 32>)
TRANSPOSE(swizzled_tile, aligned::swizzled_tile<float, 32, 32>)

#define HISTOGRAM(T, name, call)                                                                 \
  extern "C" __global__ void name##_##T(const unsigned* in, T* sums, size_t bins, void*) {       \
    histogram(in, sums, bins, [](T* address, T value, [[maybe_unused]] unsigned bin) { call; }); \
  }
#define HISTOGRAMS(T)                                          \
  HISTOGRAM(T, plain, atomicAdd(address, value))               \
  HISTOGRAM(T, warp, aligned::warp_atomic_add(address, value)) \
  HISTOGRAM(T, groups, add_by_groups(address, value, bin))
HISTOGRAMS(int)
HISTOGRAMS(float)
