#include "rows.h"

__global__ void add_up(const float* a, float* sums, int rows, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  if (row < rows)
    for (int k = 0; k < n; ++k) sum += a[row * n + k];  // warp-per-row add_up
  if (row < rows) sums[row] = sum;
}

__global__ void elsewhere(const float* a, float* sums, int rows, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k];  // warp-per-row elsewhere
  sums[row] = sum;
}

__global__ void by_pointer(const float* a, float* sums, int rows, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k];  // warp-per-row by_pointer
  sums[row] = sum;
}

__global__ void tiled(float* a, int n) {
  __shared__ float tile[16][16];
  const int row = blockIdx.x * 16 + threadIdx.x, column = blockIdx.y * 16 + threadIdx.y;
  tile[threadIdx.x][threadIdx.y] = a[row * n + column];  // swap-x-and-y tiled
  __syncthreads();
  a[row * n + column] = tile[threadIdx.y][threadIdx.x];
}

__global__ void kept_narrow(float* a, int n) {  // stops kept_narrow: through a pointer
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < n) a[x] = 0;  // widen-block kept_narrow block_x=128 block_y=1
}

__global__ void unseen(float* a, int n) { a[threadIdx.x * n + threadIdx.y] = 0; }  // swap-x-and-y unseen

void launch_others(float* a, int n) {
  tiled<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, n);
  void* arguments[] = {&a, &n};
  cudaLaunchKernel((void*)kept_narrow, (n + 7) / 8, 8, arguments);
  unseen<<<1, dim3(32, 4)>>>(a, n);
#ifdef TWICE
  unseen<<<1, dim3(32, 2)>>>(a, n);  // stops unseen: leaves out
#endif
}

__device__ float squared(float x) { return x * x; }

__global__ void with_helpers(const float* a, float* sums, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += cubed(a[row * n + k]);  // warp-per-row with_helpers
  add_twice(sum, a);
  sums[row] = sum;
}

__global__ void asks_for_lane(float* a) {
  a[blockIdx.x] = through_others(1);  // widen-block asks_for_lane block_x=32 block_y=1 // stops asks_for_lane: more than its arguments
}

__global__ void counts_calls(float* a) {
  a[blockIdx.x] = counted(1);  // widen-block counts_calls block_x=32 block_y=1 // stops counts_calls: more than its arguments
}

__global__ void writes_through_const(float* a) {
  a[blockIdx.x] = sneaky(a + 64);  // widen-block writes_through_const block_x=32 block_y=1 // stops writes_through_const: more than its arguments
}

__global__ void calls_a_library(float* a) {
  a[blockIdx.x] = never_defined(1);  // widen-block calls_a_library block_x=32 block_y=1 // stops calls_a_library: more than its arguments
}

void launch_with_helpers(float* a, float* sums) {
  with_helpers<<<2, 32>>>(a, sums, 100);
  asks_for_lane<<<64, 1>>>(a);
  counts_calls<<<64, 1>>>(a);
  writes_through_const<<<64, 1>>>(a);
  calls_a_library<<<64, 1>>>(a);
}

__device__ double add_by_swapping(double* address, double value) {
  unsigned long long* bits = (unsigned long long*)address;
  unsigned long long old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(value + __longlong_as_double(assumed)));
  } while (assumed != old);
  return __longlong_as_double(old);
}

__global__ void claims(int* owners, double* total) {
  for (int k = 0; k < 4; ++k)
    if (atomicCAS(&owners[blockIdx.x + k], 0, 1) == 0) add_by_swapping(total, k);  // widen-block claims block_x=32 block_y=1
}

__device__ int peek(int* flag) { return atomicAdd(flag, 0); }  // stops spins: may wait

__global__ void spins(int* turn) {
  for (;;)
    if (peek(turn) == blockIdx.x) break;  // widen-block spins block_x=32 block_y=1
  atomicAdd(turn, 1);
}

void launch_with_atomics(int* numbers, double* total) {
  claims<<<64, 1>>>(numbers, total);
  spins<<<64, 1>>>(numbers);
}
