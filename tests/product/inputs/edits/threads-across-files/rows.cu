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

__global__ void by_pointer(const float* a, float* sums, int rows, int n) {  // stops by_pointer: through a pointer
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k];  // warp-per-row by_pointer
  sums[row] = sum;
}
