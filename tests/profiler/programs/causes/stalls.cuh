// Kernels that lose their time to repeats, the heap or page faults.
#pragma once

#include "names.cuh"

// The sums may overlap the stars, so each round loads the thread's own star and its sums again.
struct Star {
  float x, y, mass, age, heat;
};

__global__ void attract(const Star* stars, float* pull_x, float* pull_y, int count) {
  const int i = thread_index();
  for (int j = 0; j < count; ++j) {
    const float dx = stars[j].x - stars[i].x, dy = stars[j].y - stars[i].y;
    pull_x[i] += dx * stars[j].mass;
    pull_y[i] += dy * stars[j].mass;
  }
}

__global__ void attract_fixed(const Star* stars, float* pull_x, float* pull_y, int count) {
  const int i = thread_index();
  const float x = stars[i].x, y = stars[i].y;
  float sum_x = pull_x[i], sum_y = pull_y[i];
  for (int j = 0; j < count; ++j) {
    sum_x += (stars[j].x - x) * stars[j].mass;
    sum_y += (stars[j].y - y) * stars[j].mass;
  }
  pull_x[i] = sum_x;
  pull_y[i] = sum_y;
}

// Every access is coalesced, but the sum is stored in each round.
__global__ void product(const float* a, const float* b, float* c, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
}

__global__ void product_fixed(const float* a, const float* b, float* c, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = c[row * n + column];
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// Scratch from the device's heap.
__device__ __forceinline__ unsigned stirred(unsigned* state, int length) {
  for (int k = 0; k < length; ++k) state[k] = thread_index() + k;
  unsigned hash = 0;
  for (int round = 0; round < 100; ++round) {
    for (int k = 0; k < length; ++k) hash = hash * 33 + state[k];
    state[round % length] ^= hash;
  }
  return hash;
}

__global__ void stir(unsigned* out, int length) {
  auto* state = new unsigned[length];
  out[thread_index()] = stirred(state, length);
  delete[] state;
}

__global__ void stir_fixed(unsigned* out, int length) {
  unsigned state[8];
  out[thread_index()] = stirred(state, length);
}

// Managed memory that the host touches between launches, and some that stays on the GPU.
__global__ void count_hits(const int* values, int* hits) { atomicAdd(hits, values[threadIdx.x] % 2); }

__global__ void count_hits_fixed(const int* values, int* hits) { atomicAdd(hits, values[threadIdx.x] % 2); }

__managed__ int has_changed;

__global__ void flag_changes(const int* values) {
  if (values[thread_index()] % 64 == 0) has_changed = 1;
}

__global__ void double_all(float* values) { values[thread_index()] *= 2; }

__global__ void double_all_fixed(float* values) { values[thread_index()] *= 2; }

__global__ void resident_balls(Ball* balls) { balls[thread_index()].radius *= 2; }
