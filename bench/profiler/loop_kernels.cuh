#pragma once

// Kernels whose threads loop, for grids that leave much of the GPU empty. `count` is the array's length.

#include <aligned/elementwise.hpp>

#include "pair_kernels.cuh"

__device__ inline unsigned thread_count() { return gridDim.x * blockDim.x; }

template <class Scalar>
__device__ Scalar sum_of_lanes(Scalar value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

enum class Owner { thread, thread_of_column, warp };
enum class RowWork { sum, sum_in_memory, normalise, polynomial };

template <class Scalar, int Rows, int Width, RowWork Work, Owner By>
__global__ void over_rows(const Scalar* in, Scalar* out, unsigned count) {
  const unsigned width = count / Rows;
  const unsigned row = By == Owner::warp ? thread_index() / 32 : thread_index();
  const unsigned first = By == Owner::warp ? threadIdx.x % 32 : 0;
  constexpr unsigned step = By == Owner::warp ? 32 : 1;
  const auto at = [&](unsigned k) {
    return By == Owner::thread_of_column ? k * Rows + row : row * width + k;
  };
  Scalar sum = 0;
  for (unsigned k = first; k < width; k += step) {
    Scalar value = in[at(k)];
    if (Work == RowWork::polynomial) {
      for (int power = 0; power < 24; ++power) value = value * value + Scalar(1);
    }
    sum += value;
    if (Work == RowWork::sum_in_memory && By != Owner::warp) out[row] += value;
  }
  if (By == Owner::warp) sum = sum_of_lanes(sum);
  if (Work == RowWork::normalise) {
    for (unsigned k = first; k < width; k += step) out[at(k)] = in[at(k)] * sum;
  } else if (first == 0) {
    out[row] = sum;
  }
}

// Apart from over_rows, since the report reads a loop's text for values that one round hands to the next.
template <class Scalar, int Rows, bool IsTransposed>
__global__ void running_sums(const Scalar* in, Scalar* out, unsigned count) {
  const unsigned width = count / Rows;
  const unsigned row = thread_index();
  const auto at = [&](unsigned k) { return IsTransposed ? k * Rows + row : row * width + k; };
  Scalar sum = 0;
  for (unsigned k = 0; k < width; ++k) {
    sum += in[at(k)];
    out[at(k)] = sum;
  }
}

template <class T, int Blocks, bool ByWarp>
__global__ void grid_stride(const T* in, T* out, unsigned count) {
  for (unsigned i = thread_index(); i < count; i += thread_count()) {
    T value = ByWarp ? aligned::warp_load(in, i, count) : in[i];
    value.template update<1>();
    if (ByWarp) {
      aligned::warp_store(out, i, count, value);
    } else {
      out[i] = value;
    }
  }
}

template <class T>
__global__ void element_loop(const T* in, T* out, unsigned count) {
  const auto update = [](std::size_t, T value, T& result) {
    value.template update<1>();
    result = value;
  };
  aligned::elementwise(count, update, aligned::reads(in), aligned::writes(out));
}

template <class Scalar, int Count, int Blocks, bool AsArrays>
__global__ void two_fields(const Record<Scalar, Count>* in, Scalar* out, unsigned count) {
  const auto* arrays = reinterpret_cast<const Scalar*>(in);
  for (unsigned i = thread_index(); i < count; i += thread_count())
    out[i] = AsArrays ? arrays[i] + arrays[count + i] : in[i].field[0] + in[i].field[1];
}

// Each thread owns `Count` elements, side by side or a grid apart.
template <class Scalar, int Count, int Threads, bool Interleaved>
__global__ void own_elements(const Scalar* __restrict__ in, Scalar* __restrict__ out, unsigned /*count*/) {
  for (unsigned k = 0; k < Count; ++k) {
    const unsigned at = Interleaved ? k * Threads + thread_index() : thread_index() * Count + k;
    out[at] = 2 * in[at];
  }
}

// One element of a square matrix a thread, in a grid of two dimensions.
template <class Scalar, int Side, int BlockX, bool XPicksRow>
__global__ void update_square(const Scalar* in, Scalar* out, unsigned /*count*/) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned at = XPicksRow ? x * Side + y : y * Side + x;
  out[at] += 2 * in[at];
}

template <class Scalar, int Bytes, int Count>
__global__ void several_a_thread(const Scalar* in, Scalar* out, unsigned /*count*/) {
  using Several = Record<Scalar, Count, Count * sizeof(Scalar)>;
  Several value = aligned::load(reinterpret_cast<const Several*>(in) + thread_index());
  value.template update<1>();
  aligned::store(reinterpret_cast<Several*>(out) + thread_index(), value);
}
