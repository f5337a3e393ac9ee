// Kernels on a volume, in blocks of 8 x 8 x 8. Each NAME_fixed is the same code in blocks of 32 x 8 x 1.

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
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
