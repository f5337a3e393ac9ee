// What the programs of kernels and their fixed twins share.
#pragma once

__host__ __device__ inline unsigned mixed(unsigned value) {
  value *= 0x9e3779b1U;
  value = (value ^ value >> 16U) * 0x85ebca6bU;
  return value ^ value >> 13U;
}

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T>
T* zeros(size_t count) {
  T* values = nullptr;
  cudaMalloc(&values, count * sizeof(T));
  cudaMemset(values, 0, count * sizeof(T));
  return values;
}
