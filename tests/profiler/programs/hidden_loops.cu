// Kernels whose fault the form of a loop, or the briefness of a launch, can hide.
// Each NAME_fixed has the edit that NAME is to be advised.

#include <curand_kernel.h>

#include <cstdio>

#include "causes/support.cuh"

// Few threads each search all the others, and stop at a hit.
__global__ void find_near(const float* xs, int* hits, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int hit = count;
  for (int j = 0; j < count; ++j) {
    if (xs[j] > xs[i] + 1) {
      hit = j;
      break;
    }
  }
  hits[i] = hit;
}

__global__ void find_near_fixed(const float* xs, int* hits, int count) {
  const int i = thread_index() / 32, lane = threadIdx.x % 32;
  int hit = count;
  for (int j = lane; j < count; j += 32) {
    if (xs[j] > xs[i] + 1) {
      hit = j;
      break;
    }
  }
  for (int step = 16; step > 0; step /= 2) hit = min(hit, __shfl_xor_sync(~0U, hit, step));
  if (lane == 0) hits[i] = hit;
}

// A grid-stride loop of one pass, around the loop that takes the time.
__global__ void pay_out(const float* prices, const float* limits, float* values, int count, int paths) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    float value = 0;
    for (int k = 0; k < paths; ++k) {
      if (limits[i] > prices[k] || limits[i] > prices[paths + k]) continue;
      value += prices[k];
    }
    values[i] = value;
  }
}

__global__ void pay_out_fixed(const float* prices, const float* limits, float* values, int paths) {
  const int i = thread_index() / 32, lane = threadIdx.x % 32;
  float value = 0;
  for (int k = lane; k < paths; k += 32) {
    if (limits[i] > prices[k] || limits[i] > prices[paths + k]) continue;
    value += prices[k];
  }
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  if (lane == 0) values[i] = value;
}

// Both loops are unrolled, and each store might change `in`.
__global__ void mix(const float* in, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll
  for (int row = 0; row < 8; ++row) {
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 8; ++k) sum += (row + k + 1) * in[k * count + i];
    out[row * count + i] = sum;
  }
}

__global__ void mix_fixed(const float* in, float* out, int count) {
  const int i = thread_index();
  float held[8];
#pragma unroll
  for (int k = 0; k < 8; ++k) held[k] = in[k * count + i];
#pragma unroll
  for (int row = 0; row < 8; ++row) {
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 8; ++k) sum += (row + k + 1) * held[k];
    out[row * count + i] = sum;
  }
}

// A launch of about two microseconds, with x and y the wrong way round.
__device__ void push_cell(const double* in, double* out, int row, int column) {
  const int i = row * 104 + column, plane = 128 * 104;
  out[i] = in[i] + in[i + plane] + in[i + 2 * plane];
  out[i + plane] = in[i + 3 * plane];
}

__global__ void push(const double* in, double* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  push_cell(in, out, x, y);
}

__global__ void push_fixed(const double* in, double* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 104) push_cell(in, out, y, x);
}

// The generator is seeded in a helper, on a line that shows no access.
__device__ float first_draw(int seed, int sequence) {
  curandState state;
  curand_init(seed, sequence, 0, &state);
  return curand_uniform(&state);
}

__global__ void draw_once(float* out) { out[thread_index()] = first_draw(7, thread_index()); }

__global__ void draw_once_fixed(float* out) { out[thread_index()] = first_draw(7 + thread_index(), 0); }

// Each block reduces to a result of its own, so no thread can take another block's elements.
__global__ void count_closer(const float* xs, float* counts) {
  __shared__ float parts[256];
  parts[threadIdx.x] = xs[threadIdx.x] < blockIdx.x;
  __syncthreads();
  for (unsigned half = 128; half > 0; half /= 2) {
    if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) counts[blockIdx.x] = parts[0];
}

int main() {
  constexpr int count = 1 << 18;
  auto *in = zeros<float>(8 * count), *out = zeros<float>(8 * count);
  auto *fields = zeros<double>(count), *pushed = zeros<double>(count);
  auto* hits = zeros<int>(count);
  const auto repeat = [](const auto& launch) {
    for (int round = 0; round < 20; ++round) launch();
  };
  repeat([&] { find_near<<<4, 256>>>(in, hits, 1024); });
  repeat([&] { find_near_fixed<<<128, 256>>>(in, hits, 1024); });
  repeat([&] { pay_out<<<2, 256>>>(in, in + count, out, 512, 2048); });
  repeat([&] { pay_out_fixed<<<64, 256>>>(in, in + count, out, 2048); });
  repeat([&] { mix<<<count / 256, 256>>>(in, out, count); });
  repeat([&] { mix_fixed<<<count / 256, 256>>>(in, out, count); });
  repeat([&] { push<<<dim3(4, 13), dim3(32, 8)>>>(fields, pushed); });
  repeat([&] { push_fixed<<<dim3(4, 16), dim3(32, 8)>>>(fields, pushed); });
  repeat([&] { draw_once<<<64, 256>>>(out); });
  repeat([&] { draw_once_fixed<<<64, 256>>>(out); });
  repeat([&] { count_closer<<<16384, 256>>>(in, out); });
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
