// Kernels whose launch may be at fault. Each NAME_fixed is the same code in blocks of 32 x 8 x 1, not 8 x 8
// x 8.

#include <cstdio>

#include "causes/support.cuh"

constexpr int side = 128, cells = side * side * side, directions = 9;

__device__ int cell_of_thread() {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  return (z * side + y) * side + x;
}

__device__ void collide_at(int cell, const float* in, float* out) {
  float parts[directions], sum = 0;
  for (int k = 0; k < directions; ++k) sum += parts[k] = in[k * cells + cell];
  for (int k = 0; k < directions; ++k) out[k * cells + cell] = 0.5F * parts[k] + sum / 18;
}

__global__ void collide(const float* in, float* out) { collide_at(cell_of_thread(), in, out); }
__global__ void collide_fixed(const float* in, float* out) { collide_at(cell_of_thread(), in, out); }

__device__ void smooth_at(int cell, const float* in, float* out) {
  const int at = cell + side * side;
  out[at] = (in[at - side] + in[at + side] + in[at - side * side] + in[at + side * side]) / 4;
}

__global__ void smooth(const float* in, float* out) { smooth_at(cell_of_thread(), in, out); }
__global__ void smooth_fixed(const float* in, float* out) { smooth_at(cell_of_thread(), in, out); }

// Few threads run, but the only loop that lanes could share has three iterations.
__global__ void warp_times(const float* series, float* costs, int length, int channels) {
  float cost = 0;
  for (int step = 0; step < length; ++step) {
    float distance = 0;
    for (int c = 0; c < channels; ++c) distance += series[(step * channels + c) * 256 + thread_index()];
    cost = cost * cost + distance;
    costs[step * 256 + thread_index()] = cost;
  }
}

// Its one block reads all the heats before it changes any.
__global__ void conduct(float* heats, const float* places, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float flow = 0;
  for (int j = 0; j < count; ++j) flow += (heats[j] - heats[i]) / (1 + fabsf(places[j] - places[i]));
  __syncthreads();
  heats[i] += flow;
}

__device__ void add_by_swapping(unsigned* total, unsigned value) {
  for (unsigned old = *total, seen = 0;; old = seen) {
    seen = atomicCAS(total, old, old + value);
    if (seen == old) return;
  }
}

__global__ void tally(unsigned* total) { add_by_swapping(total, 1); }

// Only one in twenty of its threads has work, which is a short loop.
__global__ void trail(const float* in, float* out, int count, int taps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float sum = in[i];
  for (int k = 1; k < taps; ++k) sum += in[i + 32 * k];
  out[i] = sum;
}

int main() {
  auto *in = zeros<float>(directions * cells), *out = zeros<float>(directions * cells);
  const auto repeat = [](const auto& launch) {
    for (int round = 0; round < 20; ++round) launch();
  };
  const dim3 cube(8, 8, 8), cubes(side / 8, side / 8, side / 8), slab(32, 8),
      slabs(side / 32, side / 8, side);
  repeat([&] { collide<<<cubes, cube>>>(in, out); });
  repeat([&] { collide_fixed<<<slabs, slab>>>(in, out); });
  repeat([&] { smooth<<<cubes, cube>>>(in, out); });
  repeat([&] { smooth_fixed<<<slabs, slab>>>(in, out); });
  repeat([&] { warp_times<<<2, 128>>>(in, out, 500, 3); });
  repeat([&] { conduct<<<1, 512>>>(out, in, 512); });
  repeat([&] { tally<<<8, 256>>>(reinterpret_cast<unsigned*>(out)); });
  repeat([&] { trail<<<cells / 1024 * 20, 1024>>>(in, out, cells, 40); });
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
