// Kernels that walk their data in ways that resemble a simpler fault. Each NAME_fixed has the right edit.

#include <cstdio>

#include "causes/support.cuh"

// One colour of a chequered volume, whose contiguous index comes from z.
__global__ void relax(float* u, int side) {
  const int plane = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.z * blockDim.z + threadIdx.z;
  if (min(plane, min(row, column)) < 1 || max(plane, max(row, column)) >= side - 1) return;
  if ((plane + row + column) % 2 != 0) return;
  const int i = (plane * side + row) * side + column;
  u[i] = (u[i - 1] + u[i + 1] + u[i - side] + u[i + side] + u[i - side * side] + u[i + side * side]) / 6;
}

__global__ void relax_fixed(float* u, int side) {
  const int plane = blockIdx.z * blockDim.z + threadIdx.z;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (min(plane, min(row, column)) < 1 || max(plane, max(row, column)) >= side - 1) return;
  if ((plane + row + column) % 2 != 0) return;
  const int i = (plane * side + row) * side + column;
  u[i] = (u[i - 1] + u[i + 1] + u[i - side] + u[i + side] + u[i - side * side] + u[i + side * side]) / 6;
}

// The cheapest split of each interval of one length, in a table for each block.
__global__ void split(int* tables, int side, int length) {
  int* cost = tables + blockIdx.x * side * side;
  const int i = threadIdx.x, j = i + length;
  if (j >= side) return;
  int least = 1 << 30;
  for (int k = i; k < j; ++k) least = min(least, cost[i * side + k] + cost[(k + 1) * side + j]);
  cost[i * side + j] = least;
}

__device__ int by_diagonal(int i, int j, int side) { return (j - i + side) * side + i; }

__global__ void split_fixed(int* tables, int side, int length) {
  int* cost = tables + blockIdx.x * 2 * side * side;
  const int i = threadIdx.x, j = i + length;
  if (j >= side) return;
  int least = 1 << 30;
  for (int k = i; k < j; ++k)
    least = min(least, cost[by_diagonal(i, k, side)] + cost[by_diagonal(k + 1, j, side)]);
  cost[by_diagonal(i, j, side)] = least;
}

// Many rounds in all, but in short lists.
__global__ void visit(const int* starts, const float* weights, float* out, int lists) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int v = -13; v <= 13; ++v) {
    const int list = mixed(i * 27 + v) % lists;
    const int first = starts[list], last = starts[list + 1];
#pragma unroll 1
    for (int k = first; k < last; ++k) sum += weights[k];
  }
  out[i] = sum;
}

// Of the variables that the loop updates, only one lasts from round to round.
__global__ void pull(const float* places, float* forces, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float gap, force = 0;
  for (int j = 0; j < count; ++j) {
    gap = places[i] - places[j];
    gap = gap - rintf(gap);
    force += gap / (gap * gap + 1);
  }
  forces[i] = force;
}

// Only its first launch finds the pages on the host.
__global__ void decay(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] *= 0.5F; }

__global__ void number_lists(int* starts) {
  const int list = blockIdx.x * blockDim.x + threadIdx.x;
  starts[list] = list * 7 + mixed(list) % 5;
}

int main() {
  const auto repeat = [](const auto& launch) {
    for (int time = 0; time < 4; ++time) launch();
  };
  constexpr int side = 192, lists = 1 << 15, values = 1 << 20;
  float *volume = nullptr, *out = nullptr, *managed = nullptr;
  int *tables = nullptr, *starts = nullptr;
  cudaMalloc(&volume, side * side * side * sizeof(float));
  cudaMalloc(&out, values * sizeof(float));
  cudaMalloc(&tables, 132 * 2 * 512 * 512 * sizeof(int));
  cudaMalloc(&starts, lists * sizeof(int));
  cudaMemset(volume, 0, side * side * side * sizeof(float));
  cudaMemset(tables, 0, 132 * 2 * 512 * 512 * sizeof(int));
  repeat([&] { relax<<<dim3(side / 16, side / 8, side / 4), dim3(16, 8, 4)>>>(volume, side); });
  repeat([&] { relax_fixed<<<dim3(side / 16, side / 8, side / 4), dim3(16, 8, 4)>>>(volume, side); });
  repeat([&] { split<<<132, 512>>>(tables, 512, 48); });
  repeat([&] { split_fixed<<<132, 512>>>(tables, 512, 48); });
  number_lists<<<lists / 256, 256>>>(starts);
  repeat([&] { visit<<<384, 256>>>(starts, volume, out, lists - 1); });
  repeat([&] { pull<<<4, 64>>>(volume, out, 2048); });
  cudaMallocManaged(&managed, values * sizeof(float));
  for (int i = 0; i < values; ++i) managed[i] = 1;
  for (int step = 0; step < 300; ++step) decay<<<values / 256, 256>>>(managed);
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
