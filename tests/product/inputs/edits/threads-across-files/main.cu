#include "rows.h"

#ifdef SMALL_BLOCKS
#define THREADS 24
#else
#define THREADS 128
#endif

template <class Body>
__global__ void for_each_row(int rows, Body body) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) body(row);
}

template <class Body>
void launch(int rows, Body body) { for_each_row<<<(rows + 255) / 256, 256>>>(rows, body); }

void with_any_shape(dim3 grid, dim3 block, const float* a, float* sums) { add_up<<<grid, block>>>(a, sums, 100, 100); }

int main(int rows, char**) {
  float *a, *sums;
  cudaMalloc(&a, 40000);
  cudaMalloc(&sums, 400);
  add_up<<<(rows + THREADS - 1) / THREADS, THREADS>>>(a, sums, rows, 100);
  with_any_shape(2, 50, a, sums);
  // assumes lambda: never overlap
  launch(rows, [=] __device__(int row) {
    for (int k = 0; k < 100; ++k) a[row * 100 + k] *= sums[row];  // warp-per-row lambda
  });
  elsewhere<<<1, 32>>>(a, sums, 32, 100);
#ifdef TWICE
  elsewhere<<<2, 32>>>(a, sums, 64, 100);
#endif
  void* arguments[] = {&a, &sums, &rows, &rows};
  cudaLaunchKernel((void*)by_pointer, 1, 32, arguments);
}
