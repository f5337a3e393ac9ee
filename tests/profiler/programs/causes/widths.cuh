// Kernels whose accesses are too narrow, or collide in the banks.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>

#include "support.cuh"

// Two tiles with rows of 128 bytes are carved from dynamic shared memory, and read as mma fragments.
template <int Pitch>
__device__ __forceinline__ void multiply_tiles(const uint4* left, const uint4* right, int* out, int steps) {
  extern __shared__ __align__(16) unsigned char arena[];
  unsigned char* left_tile = arena;
  unsigned char* right_tile = arena + 64 * Pitch;
  const int group = threadIdx.x % 32 / 4, word = threadIdx.x % 4;
  for (int i = threadIdx.x; i < 512; i += 128)
    *reinterpret_cast<uint4*>(left_tile + i / 8 * Pitch + i % 8 * 16) = left[blockIdx.x * 512 + i];
  int sums[4] = {};
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    for (int i = threadIdx.x; i < 512; i += 128)
      *reinterpret_cast<uint4*>(right_tile + i / 8 * Pitch + i % 8 * 16) = right[step * 512 + i];
    __syncthreads();
#pragma unroll
    for (int depth = 0; depth < 32; depth += 8) {
      const auto* a = reinterpret_cast<const unsigned*>(left_tile + (threadIdx.x / 32 * 16 + group) * Pitch);
      const unsigned a0 = a[depth + word], a1 = a[2 * Pitch + depth + word];
      const unsigned a2 = a[depth + word + 4], a3 = a[2 * Pitch + depth + word + 4];
#pragma unroll
      for (int column = 0; column < 64; column += 8) {
        const auto* b = reinterpret_cast<const unsigned*>(right_tile + (column + group) * Pitch);
        const unsigned b0 = b[depth + word], b1 = b[depth + word + 4];
        asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
            "{%0,%1,%2,%3};"
            : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
            : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
      }
    }
  }
  out[thread_index()] = sums[0] + sums[1] + sums[2] + sums[3];
}

__global__ void fragments(const uint4* left, const uint4* right, int* out, int steps) {
  multiply_tiles<128>(left, right, out, steps);
}

__global__ void fragments_fixed(const uint4* left, const uint4* right, int* out, int steps) {
  multiply_tiles<144>(left, right, out, steps);
}

// Pairs of records from a table that fits in L2, found through one that does not.
struct Knot {
  double at, value[5];
};

struct alignas(16) AlignedKnot {
  double at, value[5];
};

constexpr int curves = 60, knots_a_curve = 12000, bins = curves * knots_a_curve;

__global__ void fill_bins(int* first_knots) {
  const int i = thread_index();
  if (i < bins * curves) first_knots[i] = i / curves / curves % (knots_a_curve - 1);
}

template <class K>
__device__ float interpolated(const K* __restrict__ knots, const int* __restrict__ first_knots) {
  const unsigned key = mixed(thread_index());
  double total = 0;
  for (int round = 0; round < 15; ++round) {
    const int curve = 4 * round + key % 4;
    const K* pair = knots + curve * knots_a_curve + first_knots[key / 4 % bins * curves + curve];
    double sum = pair[1].at - pair[0].at;
    for (int k = 0; k < 5; ++k) sum += pair[0].value[k] * pair[1].value[k];
    total += sum;
  }
  return static_cast<float>(total);
}

__global__ void interpolate(const Knot* __restrict__ knots, const int* __restrict__ first_knots, float* out) {
  out[thread_index()] = interpolated(knots, first_knots);
}

__global__ void interpolate_fixed(const AlignedKnot* __restrict__ knots, const int* __restrict__ first_knots,
                                  float* out) {
  out[thread_index()] = interpolated(knots, first_knots);
}

// A block reads its row twice, with a reduction between the passes.
__device__ float block_sum(float value) {
  __shared__ float sums[8];
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  float total = 0;
  for (const float sum : sums) total += sum;
  return total;
}

__global__ void scale_rows(const __half* __restrict__ in, std::int8_t* __restrict__ out, int width) {
  const size_t start = size_t{blockIdx.x} * width;
  float sum = 1;
  for (int k = threadIdx.x; k < width; k += blockDim.x) sum += fabsf(__half2float(in[start + k]));
  const float factor = 127 / block_sum(sum);
  for (int k = threadIdx.x; k < width; k += blockDim.x)
    out[start + k] = static_cast<std::int8_t>(__half2float(in[start + k]) * factor);
}

template <class T>
struct alignas(8 * sizeof(T)) Eight {
  T at[8];
};

__global__ void scale_rows_fixed(const Eight<__half>* __restrict__ in, Eight<std::int8_t>* __restrict__ out,
                                 int width) {
  const size_t start = size_t{blockIdx.x} * width / 8;
  float sum = 1;
  for (int k = threadIdx.x; k < width / 8; k += blockDim.x) {
    const uint4 bits = reinterpret_cast<const uint4*>(in)[start + k];
    for (const __half value : reinterpret_cast<const Eight<__half>&>(bits).at)
      sum += fabsf(__half2float(value));
  }
  const float factor = 127 / block_sum(sum);
  for (int k = threadIdx.x; k < width / 8; k += blockDim.x) {
    const uint4 bits = reinterpret_cast<const uint4*>(in)[start + k];
    Eight<std::int8_t> bytes;
    for (int i = 0; i < 8; ++i)
      bytes.at[i] =
          static_cast<std::int8_t>(__half2float(reinterpret_cast<const Eight<__half>&>(bits).at[i]) * factor);
    reinterpret_cast<uint2*>(out)[start + k] = reinterpret_cast<const uint2&>(bytes);
  }
}
