// Kernels on pinned and managed memory. Each NAME_fixed has its data on the GPU.

#include <cstdio>

#include "causes/support.cuh"

constexpr int entries = 1 << 18;

__global__ void look_up(const int* table, int* out) {
  out[thread_index()] = table[mixed(thread_index()) % entries];
}

__global__ void look_up_fixed(const int* table, int* out) {
  out[thread_index()] = table[mixed(thread_index()) % entries];
}

// A copy would take as long as this one pass.
__global__ void take_in(const int* batch, int* out) { out[thread_index()] = 2 * batch[thread_index()]; }

// Its one read from the host is nothing beside its arithmetic.
__global__ void iterate(const int* rounds, float* out) {
  float value = static_cast<float>(thread_index());
  for (int left = *rounds; left > 0; --left) value = value * value * 0.25F + 0.5F;
  out[thread_index()] = value;
}

// It is slow for want of threads, and its managed memory stays on the GPU.
__global__ void crowd(const float* places, float* density, int count) {
  const int i = thread_index();
  float sum = 0;
  for (int j = 0; j < count; ++j) {
    const float distance = places[i] - places[j];
    if (distance < 1) sum += 1 / (1 + distance * distance);
  }
  density[i] = sum;
}

__global__ void count_odd(const int* values, int* count) { atomicAdd(count, 1 + values[thread_index()] % 2); }

__global__ void line_up(float* places, float* density) {
  places[thread_index()] = density[thread_index()] = 0.001F * static_cast<float>(thread_index());
}

int main() {
  constexpr int count = 1024;
  int* pinned = nullptr;
  float *places = nullptr, *density = nullptr;
  cudaMallocHost(&pinned, entries * sizeof *pinned);
  cudaMallocManaged(&places, count * sizeof *places);
  cudaMallocManaged(&density, count * sizeof *density);
  for (int i = 0; i < entries; ++i) pinned[i] = 100'000;
  line_up<<<count / 32, 32>>>(places, density);
  int *table = zeros<int>(entries), *out = zeros<int>(entries);
  float* levels = zeros<float>(entries);
  const auto repeat = [](const auto& launch) {
    for (int round = 0; round < 20; ++round) launch();
  };
  repeat([&] { look_up<<<entries / 256, 256>>>(pinned, out); });
  repeat([&] { look_up_fixed<<<entries / 256, 256>>>(table, out); });
  repeat([&] { take_in<<<entries / 256, 256>>>(pinned, out); });
  repeat([&] { iterate<<<4, 32>>>(pinned, levels); });
  repeat([&] { count_odd<<<16, 256>>>(table, pinned + 1); });
  repeat([&] { crowd<<<count / 32, 32>>>(places, density, count); });
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
