// More faults of shared memory, local memory and atomics, in the manner of beyond_sectors.cu.
// space_cases.tsv has Nsight Compute's counts.
#include <cuda_pipeline.h>

#include <aligned/shared_tile.hpp>
#include <aligned/warp_atomic.hpp>
#include <cstdint>

#include "timed_launch.cuh"

#define INDEX const unsigned i = blockIdx.x * blockDim.x + threadIdx.x

constexpr int side = 32;
constexpr int rounds = 16;

template <int Pitch>
__device__ void sum_columns(const float4* in, float4* out) {
  INDEX;
  __shared__ float4 cells[side][Pitch];
  for (unsigned row = threadIdx.x / side; row < side; row += 8) cells[row][threadIdx.x % side] = in[i];
  __syncthreads();
  float4 sum{};
  for (int k = 0; k < rounds; ++k) {
    const float4 cell = cells[threadIdx.x % side][(threadIdx.x / side + k) % side];
    sum = {sum.x + cell.x, sum.y + cell.y, sum.z + cell.z, sum.w + cell.w};
  }
  out[i] = sum;
}
__global__ void wide_columns(const float4* in, float4* out) { sum_columns<side>(in, out); }
__global__ void wide_columns_fixed(const float4* in, float4* out) { sum_columns<side + 1>(in, out); }

__global__ void byte_columns(const unsigned* in, unsigned* out) {
  INDEX;
  __shared__ unsigned char pixels[side][2 * side];
  for (unsigned row = threadIdx.x / 64; row < side; row += 4) pixels[row][threadIdx.x % 64] = in[i] % 251;
  __syncthreads();
  unsigned sum = 0;
  for (int k = 0; k < rounds; ++k) sum += pixels[threadIdx.x % side][(threadIdx.x / side + 3 * k) % 64];
  out[i] = sum;
}

template <int Pad>
__device__ void own_slices(const float* in, float* out, unsigned count) {
  INDEX;
  extern __shared__ float slices[];
  for (unsigned k = 0; k < count; ++k)
    slices[threadIdx.x * (count + Pad) + k] = in[i] + static_cast<float>(k);
  __syncthreads();
  float sum = 0;
  for (unsigned k = 0; k < count; ++k) sum += slices[(255 - threadIdx.x) * (count + Pad) + k];
  out[i] = sum;
}
__global__ void dynamic_slices(const float* in, float* out, unsigned count) { own_slices<0>(in, out, count); }
__global__ void dynamic_slices_fixed(const float* in, float* out, unsigned count) {
  own_slices<1>(in, out, count);
}

// One array conflicts and the other does not, on one line.
__global__ void two_tiles(const float* in, float* out) {
  INDEX;
  __shared__ float left[side][side], right[side][side];
  for (unsigned row = threadIdx.x / side; row < side; row += 8) {
    left[row][threadIdx.x % side] = in[i];
    right[row][threadIdx.x % side] = in[i] + 1;
  }
  __syncthreads();
  float sum = 0;
  for (unsigned k = threadIdx.x / side; k < side; k += 2)
    sum += left[k][threadIdx.x % side] * right[threadIdx.x % side][k];
  out[i] = sum;
}

// It takes all of the 48 kB that a block may declare, so its rows cannot grow.
__global__ void full_tile(const float* in, float* out) {
  INDEX;
  __shared__ float sheet[384][side];
  sheet[threadIdx.x / side][threadIdx.x % side] = in[i];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < rounds; ++k) sum += sheet[threadIdx.x + 8 * k][threadIdx.x / side + k];
  out[i] = sum;
}
__global__ void full_tile_fixed(const float* in, float* out) {
  INDEX;
  __shared__ aligned::swizzled_tile<float, 384, side> sheet;
  sheet[threadIdx.x / side][threadIdx.x % side] = in[i];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < rounds; ++k) sum += sheet[threadIdx.x + 8 * k][threadIdx.x / side + k];
  out[i] = sum;
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
template <int Pitch>
__device__ void load_fragments(const uint4* in, unsigned* out) {
  INDEX;
  __shared__ __align__(16) std::uint16_t halves[side][Pitch];
  __pipeline_memcpy_async(&halves[threadIdx.x / 8][threadIdx.x % 8 * 8], &in[i], sizeof(uint4));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  unsigned sum = 0;
  for (int k = 0; k < rounds; ++k) {
    const auto row =
        static_cast<unsigned>(__cvta_generic_to_shared(&halves[(threadIdx.x + k / 8) % side][k % 8 * 8]));
    unsigned a = 0, b = 0, c = 0, d = 0;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(row));
    sum += a ^ b ^ c ^ d;
  }
  out[i] = sum;
}
#else
template <int Pitch>
__device__ void load_fragments(const uint4* /*in*/, unsigned* /*out*/) {
  __trap();
}
#endif
__global__ void fragments(const uint4* in, unsigned* out) { load_fragments<64>(in, out); }
__global__ void fragments_fixed(const uint4* in, unsigned* out) { load_fragments<72>(in, out); }

template <int Pitch>
__device__ void count_by_lane(const unsigned* in, unsigned* out) {
  INDEX;
  __shared__ unsigned counts[side][Pitch];
  for (unsigned row = threadIdx.x / side; row < side; row += 8) counts[row][threadIdx.x % side] = 0;
  __syncthreads();
  const unsigned weight = in[i];
  for (int k = 0; k < rounds; ++k)
    atomicAdd(&counts[threadIdx.x % side][(threadIdx.x / side + k) % side], weight);
  __syncthreads();
  out[i] = counts[threadIdx.x / side][threadIdx.x % side];
}
__global__ void atomic_columns(const unsigned* in, unsigned* out) { count_by_lane<side>(in, out); }
__global__ void atomic_columns_fixed(const unsigned* in, unsigned* out) { count_by_lane<side + 1>(in, out); }

__global__ void block_totals(const float* in, float* out) {
  INDEX;
  atomicAdd(&out[blockIdx.x % 1024 * 8], in[i]);
}
__global__ void block_totals_fixed(const float* in, float* out) {
  INDEX;
  aligned::warp_atomic_add(&out[blockIdx.x % 1024 * 8], in[i]);
}

__global__ void shared_total(const float* in, float* out) {
  INDEX;
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, in[i]);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
__global__ void shared_total_fixed(const float* in, float* out) {
  INDEX;
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  aligned::warp_atomic_add(&total, in[i]);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

__device__ unsigned bin_of(unsigned value, unsigned i) { return (value + i) * 2654435761U >> 24U; }
__global__ void histogram(const unsigned* in, unsigned* bins) {
  INDEX;
  atomicAdd(&bins[bin_of(in[i], i)], 1U);
}
__global__ void histogram_fixed(const unsigned* in, unsigned* bins, unsigned count) {
  INDEX;
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned k = i; k < count; k += gridDim.x * blockDim.x) atomicAdd(&own[bin_of(in[k], k)], 1U);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
__global__ void clean_atomics(const float* in, float* out) {
  INDEX;
  atomicAdd(&out[i], in[i]);
}

__device__ __forceinline__ void mix(float* values, unsigned steps) {
  INDEX;
  constexpr int live = 40;
  float state[live];
#pragma unroll
  for (int k = 0; k < live; ++k) state[k] = values[i] + static_cast<float>(k);
#pragma unroll 1
  for (unsigned step = 0; step < steps; ++step) {
#pragma unroll
    for (int k = 0; k < live; ++k) state[k] = state[k] * state[(k + 7) % live] + 1;
  }
  float sum = 0;
#pragma unroll
  for (const float value : state) sum += value;
  values[i] = sum;
}
__global__ void __launch_bounds__(256, 8) spilled(float* values, unsigned steps) { mix(values, steps); }
__global__ void __launch_bounds__(256) spilled_fixed(float* values, unsigned steps) { mix(values, steps); }

struct Hit {
  float distance, u, v, weight;
};
__device__ __forceinline__ void probe(float x, Hit& hit) {
  if (x < hit.distance) hit = {x, hit.v + x, hit.u * x, hit.weight + 1};
}
__device__ __noinline__ void far_probe(float x, Hit& hit) { probe(x, hit); }
__global__ void passed_on(const float* in, float* out) {
  INDEX;
  Hit hit{1, 0, 0, 0};
  const float x = in[i];
  for (int k = 0; k < rounds; ++k) far_probe(x - static_cast<float>(k), hit);
  out[i] = hit.u + hit.v + hit.weight;
}
__global__ void passed_on_fixed(const float* in, float* out) {
  INDEX;
  Hit hit{1, 0, 0, 0};
  const float x = in[i];
  for (int k = 0; k < rounds; ++k) probe(x - static_cast<float>(k), hit);
  out[i] = hit.u + hit.v + hit.weight;
}

// Its slow path for huge angles has a table on the stack, and is never taken.
__global__ void clean_sine(const float4* in, float4* out) {
  INDEX;
  const float4 angles = in[i];
  out[i] = {sinf(angles.x), angles.y, angles.z, angles.w};
}

// Narrow, but busy with arithmetic.
__global__ void clean_busy_bytes(const unsigned char* in, unsigned char* out) {
  INDEX;
  unsigned hash = in[i];
  for (int k = 0; k < 100; ++k) hash = (hash ^ hash >> 7U) * 2654435761U;
  out[i] = hash >> 24U;
}

int main(int argc, char** argv) {
  TimedLaunches launches(argc, argv);
  constexpr unsigned blocks = 1U << 14U, count = blocks * 256;
  void *a = nullptr, *b = nullptr;
  cudaMalloc(&a, count * sizeof(float4));
  cudaMalloc(&b, count * sizeof(float4));
  cudaMemset(a, 0x3c, count * sizeof(float4));
  cudaMemset(b, 0, count * sizeof(float4));
  RUN(wide_columns, blocks, 256, a, b);
  RUN(wide_columns_fixed, blocks, 256, a, b);
  RUN(byte_columns, blocks, 256, a, b);
  RUN(two_tiles, blocks, 256, a, b);
  RUN(full_tile, blocks, 256, a, b);
  RUN(full_tile_fixed, blocks, 256, a, b);
  RUN(fragments, blocks, 256, a, b);
  RUN(fragments_fixed, blocks, 256, a, b);
  RUN(atomic_columns, blocks, 256, a, b);
  RUN(atomic_columns_fixed, blocks, 256, a, b);
  RUN(block_totals, blocks, 256, a, b);
  RUN(block_totals_fixed, blocks, 256, a, b);
  RUN(shared_total, blocks, 256, a, b);
  RUN(shared_total_fixed, blocks, 256, a, b);
  RUN(histogram, blocks, 256, a, b);
  RUN(histogram_fixed, 512, 256, a, b, count);
  RUN(clean_atomics, blocks, 256, a, b);
  RUN(spilled, blocks / 4, 256, b, 16);
  RUN(spilled_fixed, blocks / 4, 256, b, 16);
  RUN(passed_on, blocks, 256, a, b);
  RUN(passed_on_fixed, blocks, 256, a, b);
  RUN(clean_sine, blocks, 256, a, b);
  RUN(clean_busy_bytes, blocks * 4, 256, a, b);
  launches.dynamic_shared_bytes = sizeof(float) * 256 * 9;
  RUN(dynamic_slices, blocks, 256, a, b, 8);
  RUN(dynamic_slices_fixed, blocks, 256, a, b, 8);
  return TimedLaunches::exit_status();
}
