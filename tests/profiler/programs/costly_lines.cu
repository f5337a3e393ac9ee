// Kernels whose time goes on the arithmetic of a few lines. Each NAME_fixed has the right edit.

#include <cstdio>

#include "causes/support.cuh"

// A ring of samples, from each thread's own start.
__global__ void ring(const float* samples, float* out, const int* length) {
  const int size = length[0] + 1000;
  float sum = 0;
  int at = thread_index() % 512;
  for (int k = 0; k < 256; ++k) {
    sum += samples[at];
    at = (at + 1) % size;
  }
  out[thread_index()] = sum;
}

__global__ void ring_fixed(const float* samples, float* out, const int* length) {
  const int size = length[0] + 1000;
  float sum = 0;
  int at = thread_index() % 512;
  for (int k = 0; k < 256; ++k) {
    sum += samples[at];
    at = at + 1 >= size ? at + 1 - size : at + 1;
  }
  out[thread_index()] = sum;
}

__global__ void unflatten(float* out, int width, int height, int depth) {
  float sum = 0;
  for (int cell = thread_index(); cell < 1 << 25; cell += 1 << 19) {
    const int x = cell % width;
    const int y = cell / width % height;
    const int z = cell / width / height % depth;
    sum += x + y == z ? 1.0F : 0.0F;
  }
  out[thread_index()] = sum;
}

template <int Width, int Height, int Depth>
__global__ void unflatten_fixed(float* out) {
  float sum = 0;
  for (int cell = thread_index(); cell < 1 << 25; cell += 1 << 19) {
    const int x = cell % Width;
    const int y = cell / Width % Height;
    const int z = cell / Width / Height % Depth;
    sum += x + y == z ? 1.0F : 0.0F;
  }
  out[thread_index()] = sum;
}

__global__ void relax(double* levels, double mass, double step) {
  double level = levels[thread_index()];
  for (int k = 0; k < 100; ++k) {
    level += (1 - level * level) / mass;
    level -= level / step;
  }
  levels[thread_index()] = level;
}

__global__ void relax_fixed(double* levels, double per_mass, double per_step) {
  double level = levels[thread_index()];
  for (int k = 0; k < 100; ++k) {
    level += (1 - level * level) * per_mass;
    level -= level * per_step;
  }
  levels[thread_index()] = level;
}

// It divides only after its loop, whose fast functions are all that the special function unit counts.
__global__ void average(double* levels, double count, double scale) {
  float level = static_cast<float>(levels[thread_index()]);
  for (int k = 0; k < 400; ++k) level = __expf(-level) + __sinf(level);
  const double mean = level / count;
  levels[thread_index()] = mean / scale;
}

__constant__ float shades[256];
__device__ float shades_in_memory[256];

__global__ void shade(const int* keys, float* out) {
  const unsigned key = keys[thread_index()] + mixed(thread_index());
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += shades[(key >> k) % 256];
  out[thread_index()] = sum;
}

__global__ void shade_fixed(const int* keys, float* out) {
  const unsigned key = keys[thread_index()] + mixed(thread_index());
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += shades_in_memory[(key >> k) % 256];
  out[thread_index()] = sum;
}

// Its index comes from data, but is the same in all lanes.
__global__ void tint(const int* keys, float* out) {
  const unsigned key = keys[thread_index()];
  float sum = 0;
  for (int k = 0; k < 256; ++k) sum += shades[(key + k) % 256];
  out[thread_index()] = sum;
}

int main() {
  constexpr int count = 1 << 19;
  auto *samples = zeros<float>(1000), *out = zeros<float>(count);
  auto* levels = zeros<double>(count);
  auto* length = zeros<int>(count);
  const auto repeat = [](const auto& launch) {
    for (int round = 0; round < 20; ++round) launch();
  };
  repeat([&] { ring<<<count / 256, 256>>>(samples, out, length); });
  repeat([&] { ring_fixed<<<count / 256, 256>>>(samples, out, length); });
  repeat([&] { unflatten<<<count / 256, 256>>>(out, 300, 200, 100); });
  repeat([&] { unflatten_fixed<300, 200, 100><<<count / 256, 256>>>(out); });
  repeat([&] { relax<<<count / 256, 256>>>(levels, 3, 7); });
  repeat([&] { relax_fixed<<<count / 256, 256>>>(levels, 1 / 3.0, 1 / 7.0); });
  repeat([&] { average<<<count / 256, 256>>>(levels, 3, 7); });
  repeat([&] { shade<<<count / 256, 256>>>(length, out); });
  repeat([&] { shade_fixed<<<count / 256, 256>>>(length, out); });
  repeat([&] { tint<<<count / 256, 256>>>(length, out); });
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
