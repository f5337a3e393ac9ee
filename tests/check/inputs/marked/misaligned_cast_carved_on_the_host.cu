// flags: -arch=sm_80
// One allocation holds several arrays, and an odd length puts a later one off its boundary.
#include <cstdint>

__global__ void sum(const double* in, double* out) { *out += in[threadIdx.x]; }
__global__ void copy(const float* in, float4* out) {
  *out = *reinterpret_cast<const float4*>(in);  // expect: misaligned-cast
}
__global__ void copy_again(const float* in, float4* out, int skip) {
  *out = *reinterpret_cast<const float4*>(in + skip);  // expect: misaligned-cast
}

__global__ void rows(const float* in, float4* out, int columns) {
  out[blockIdx.x] = *reinterpret_cast<const float4*>(in + blockIdx.x * columns);  // expect: misaligned-cast
}

void bytes(double* out) {
  char* block;
  const int flags = 13;
  if (cudaMalloc((void**)&block, 1024) != cudaSuccess) return;
  sum<<<1, 4>>>((double*)(block + flags), out);  // expect: misaligned-cast
  sum<<<1, 4>>>((double*)(block + (flags + 7) / 8 * 8), out);
}

template <class T> T* take(char*& next, int count) {
  T* first = reinterpret_cast<T*>(next);  // expect: misaligned-cast
  next += count * sizeof(T);
  return first;
}
void bumped(double* out) {
  char* next;
  cudaMallocManaged(&next, 1024);
  take<int>(next, 3);
  sum<<<1, 4>>>(take<double>(next, 4), out);
}

struct Buffers { int* keys; double* weights; };
Buffers in_a_struct() {
  void* block;
  cudaMalloc(&block, 1024);
  Buffers buffers;
  buffers.keys = static_cast<int*>(block);
  buffers.weights = reinterpret_cast<double*>(static_cast<int*>(block) + 7);  // expect: misaligned-cast
  return buffers;
}

void through_the_api(float4* out) {
  float* pool;
  cudaMalloc(&pool, 1024);
  float* second = pool + 3;
  void* arguments[] = {&second, &out};
  cudaLaunchKernel((const void*)copy, dim3(1), dim3(1), arguments, 0, nullptr);
  int columns = 30;
  void* filled_later[3];
  filled_later[0] = &pool;
  filled_later[1] = &out;
  filled_later[2] = &columns;
  cudaLaunchKernel((const void*)rows, 8, 1, filled_later, 0, nullptr);
  cudaLaunchConfig_t config{};
  cudaLaunchKernelEx(&config, copy_again, pool, out, 2);
}
