// Kernels whose threads take the elements in the wrong order.
#pragma once

#include "support.cuh"

// A scatter whose permutation is its own inverse, and three gathers through one index.
constexpr int reversed_bits = 23;

__global__ void reverse_bits(const float* in, double* out) {
  const unsigned i = thread_index();
  out[__brev(i) >> (32 - reversed_bits)] = in[i];
}

__global__ void reverse_bits_fixed(const float* in, double* out) {
  const unsigned i = thread_index();
  out[i] = in[__brev(i) >> (32 - reversed_bits)];
}

constexpr int atoms = 1 << 16, neighbours = 80;

__global__ void fill_neighbours(int* lists) {
  const int i = thread_index();
  lists[i] = (i + mixed(i) % 3000) % atoms;
}

__global__ void sum_distances(const int* lists, const float* xs, const float* ys, const float* zs,
                              float* out) {
  const int i = thread_index();
  float sum = 0;
  for (int k = 0; k < neighbours; ++k) {
    const int other = lists[k * atoms + i];
    sum += fabsf(xs[other]) + fabsf(ys[other]) + fabsf(zs[other]);
  }
  out[i] = sum;
}

__global__ void sum_distances_fixed(const int* lists, const float4* points, float* out) {
  const int i = thread_index();
  float sum = 0;
  for (int k = 0; k < neighbours; ++k) {
    const float4 point = points[lists[k * atoms + i]];
    sum += fabsf(point.x) + fabsf(point.y) + fabsf(point.z);
  }
  out[i] = sum;
}

// A flat index whose quotient and remainder are the wrong way round.
template <bool IsFixed>
__device__ void blur_pixel(const float* in, float* out, int width, int height) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = IsFixed ? pixel % width : pixel / height;
  const int y = IsFixed ? pixel / width : pixel % height;
  float sum = 0;
  for (int v = max(y - 2, 0); v <= min(y + 2, height - 1); ++v) {
    for (int u = max(x - 2, 0); u <= min(x + 2, width - 1); ++u) sum += in[v * width + u];
  }
  out[y * width + x] = sum;
}

__global__ void blur(const float* in, float* out, int width, int height) {
  blur_pixel<false>(in, out, width, height);
}

__global__ void blur_fixed(const float* in, float* out, int width, int height) {
  blur_pixel<true>(in, out, width, height);
}

// In blocks of 20 x 20, most warps straddle two rows.
__device__ void shift_planes(const float* in, float* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width - 2 || y >= height) return;
  for (int plane = 0; plane < 8; ++plane)
    out[(plane * height + y) * width + x + plane % 3] = in[(plane * height + y) * width + x];
}

__global__ void stream(const float* in, float* out, int width, int height) {
  shift_planes(in, out, width, height);
}

__global__ void stream_fixed(const float* in, float* out, int width, int height) {
  shift_planes(in, out, width, height);
}

// One kernel reads a small table across its rows, and another updates it along them.
__global__ void match(const float* samples, const float* centres, float* out, int length) {
  float sum = 0;
  for (int k = 0; k < length; ++k)
    sum += samples[blockIdx.x * length + k] * centres[threadIdx.x * length + k];
  out[thread_index()] = sum;
}

__global__ void move_centres(float* centres) {
  atomicAdd(&centres[blockIdx.x % 32 * 32 + threadIdx.x], 1.0F);
}
