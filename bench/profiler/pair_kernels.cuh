#pragma once

// Families of kernels, each as first written and as coalesce-report advises.

#include <aligned/access.hpp>
#include <aligned/warp_access.hpp>

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class Scalar, int Count, int Alignment = alignof(Scalar)>
struct alignas(Alignment) Record {
  Scalar field[Count];

  template <int Work>
  __device__ void update() {
    for (Scalar& value : field) {
      for (int step = 0; step < Work; ++step) value = value * value + Scalar(1);
    }
  }
};

// Mixed fields, with two bytes of padding.
template <int Alignment>
struct alignas(Alignment) Hit {
  double time;
  float energy;
  short channel;

  template <int Work>
  __device__ void update() {
    time += Work;
    energy *= 2;
    channel += 1;
  }
};

// Mixed fields in 32 bytes, four of them padding.
template <int Alignment>
struct alignas(Alignment) Track {
  double x, y;
  float weight;
  int parent;
  int flags;

  template <int Work>
  __device__ void update() {
    x += y;
    y *= Work;
    weight += 1;
    parent ^= flags;
    flags += 1;
  }
};

template <class T, int Work>
__global__ void plain(const T* in, T* out, unsigned /*count*/) {
  T value = in[thread_index()];
  value.template update<Work>();
  out[thread_index()] = value;
}

template <class T, int Work>
__global__ void whole(const T* in, T* out, unsigned /*count*/) {
  T value = aligned::load(in + thread_index());
  value.template update<Work>();
  aligned::store(out + thread_index(), value);
}

template <class T, int Work>
__global__ void by_warp(const T* in, T* out, unsigned count) {
  T value = aligned::warp_load(in, thread_index(), count);
  value.template update<Work>();
  aligned::warp_store(out, thread_index(), count, value);
}

template <class Scalar, int Count, int Used>
__global__ void some_fields(const Record<Scalar, Count>* in, Scalar* out, unsigned /*count*/) {
  Scalar sum = 0;
  for (int i = 0; i < Used; ++i) sum += in[thread_index()].field[i];
  out[thread_index()] = sum;
}

template <class Scalar, int Count, int Used>
__global__ void some_arrays(const Scalar* in, Scalar* out, unsigned count) {
  Scalar sum = 0;
  for (int i = 0; i < Used; ++i) sum += in[i * count + thread_index()];
  out[thread_index()] = sum;
}

template <class Scalar, int Count>
__global__ void set_field(const Scalar* in, Record<Scalar, Count>* out, unsigned /*count*/) {
  out[thread_index()].field[1] = in[thread_index()];
}

template <class Scalar, int Offset, int Tag = 0>
__global__ void shifted(const Scalar* in, Scalar* out, unsigned /*count*/) {
  out[thread_index()] = in[thread_index() + Offset];
}

template <class Scalar, int Width, bool DownColumns>
__global__ void scale_matrix(const Scalar* in, Scalar* out, unsigned count) {
  const unsigned rows = count / Width;
  const unsigned at = DownColumns ? thread_index() % rows * Width + thread_index() / rows : thread_index();
  out[at] = 2 * in[at];
}

template <class Scalar, int Width>
__global__ void thread_per_row(const Scalar* in, Scalar* out, unsigned count) {
  if (thread_index() >= count / Width) return;
  Scalar sum = 0;
  for (int i = 0; i < Width; ++i) sum += in[thread_index() * Width + i];
  out[thread_index()] = sum;
}

template <class Scalar, int Width>
__global__ void warp_per_row(const Scalar* in, Scalar* out, unsigned /*count*/) {
  __shared__ Scalar sums[8];
  const unsigned row = thread_index() / 32;
  Scalar sum = 0;
  for (int i = 0; i < Width; i += 32) sum += in[row * Width + i + threadIdx.x % 32];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 8) out[blockIdx.x * 8 + threadIdx.x] = sums[threadIdx.x];
}

template <class Scalar, int Every>
__global__ void sparse_lanes(const Scalar* in, Scalar* out, unsigned /*count*/) {
  if (thread_index() % Every == 0) out[thread_index()] = 2 * in[thread_index()];
}

// Indices that are a permutation, as computed here, or the same ones sorted.
template <class Scalar, bool Shuffled>
__global__ void gather(const Scalar* in, Scalar* out, unsigned count) {
  unsigned at = thread_index();
  if (Shuffled) {
    at = at * 2654435761U & (count - 1);
    at = (at ^ at >> 9U) * 40503U & (count - 1);
  }
  out[thread_index()] = in[at];
}
