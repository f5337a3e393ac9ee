#include "numbers.h"

__global__ void alone(float* a, const float* b, int n) {
  const float first = b[0];
  for (int i = 1; i < n; ++i) a[i] += b[i] * first + i % 3;  // spread-loop alone blocks=3 block_threads=64
}

__global__ void alone_in_c(float* a, int n) {
  int i;
  float old;
  for (i = n - 1; i >= 0; i--) {
    old = a[2 * i];  // spread-loop alone_in_c blocks=2 block_threads=32
    a[2 * i] = a[2 * i + 1];
    a[2 * i + 1] = old;
  }
}

__global__ void one_block(float* a, int n) {
  int index = threadIdx.x, stride = blockDim.x;
  for (int i = index; i < n; i += stride) a[i] += i % 7;  // spread-loop one_block blocks=3 block_threads=64
}

__global__ void small_grid(const float* a, float* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  while (i < n) {
    sum += a[i];  // spread-loop small_grid blocks=5 block_threads=32
    i += blockDim.x * gridDim.x;
  }
  atomicAdd(total, sum);
}

__global__ void running_sum(float* a, int n) {
  for (int i = 1; i < n; ++i) a[i] += a[i - 1] > 9;  // spread-loop running_sum blocks=2 block_threads=32 // stops running_sum: another iteration
}

__global__ void stores_its_total(const float* a, float* total, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += a[i];  // spread-loop stores_its_total blocks=2 block_threads=32
  *total = sum;                             // stops stores_its_total: after the loop
}

__global__ void adds_in_memory(const float* a, float* total, int n) {
  for (int i = 0; i < n; ++i) *total += a[i];  // spread-loop adds_in_memory blocks=2 block_threads=32 // stops adds_in_memory: all threads
}

__global__ void starts_from_one(const float* a, float* total, int n) {
  float sum = 1;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += a[i];  // spread-loop starts_from_one blocks=2 block_threads=32
  atomicAdd(total, sum);                                          // stops starts_from_one: after the loop
}

__global__ void scales_by_first(float* a, int n) {
  const float first = a[0];               // stops scales_by_first: the loop uses too
  for (int i = 0; i < n; ++i) a[i] -= first;  // spread-loop scales_by_first blocks=2 block_threads=32
}

__global__ void notes_its_thread(float* a, int n) {
  const int thread = threadIdx.x;
  const float mark = thread * 0.5f;
  for (int i = thread; i < n; i += blockDim.x) a[i] = mark;  // spread-loop notes_its_thread blocks=2 block_threads=32 // stops notes_its_thread: which thread
}

__global__ void skips_some(float* a, int n) {
  for (int i = 2 * threadIdx.x; i < n; i += blockDim.x) atomicAdd(&a[i], 1.0f);  // spread-loop skips_some blocks=2 block_threads=32 // stops skips_some: does not start at
}

__global__ void repeated_by_blocks(float* a, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&a[i], 1.0f);  // spread-loop repeated_by_blocks blocks=2 block_threads=32
}

__global__ void in_three_dimensions(float* a, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < width && y < height && z < 2) a[(z * height + y) * width + x] += x + z;  // widen-block in_three_dimensions block_x=32 block_y=8
}

__global__ void given_its_block(float* a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&a[i], 2.0f);  // widen-block given_its_block block_x=128 block_y=1
}

__global__ void in_a_case(float* a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] += 3;  // widen-block in_a_case block_x=128 block_y=1
}

__global__ void after_a_case(float* a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] += 4;  // widen-block after_a_case block_x=128 block_y=1
}

void launch_with(dim3 block, float* a, int width, int height) {
  const dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y, (2 + block.z - 1) / block.z);
  in_three_dimensions<<<grid, block>>>(a, width, height);
  if (height > 1) given_its_block<<<3, block>>>(a, width * height);
}

void run_spread(int height, int width, int threads) {
  if (width == 0) return;
  const int n = width * height;
  float *a = numbers<float>(2 * n), *b = numbers<float>(n), *total = numbers<float>(1);
  alone<<<1, 1>>>(a, b, n);
  alone_in_c<<<1, 1>>>(a, n);
  one_block<<<1, threads>>>(a, n);
  small_grid<<<2, threads>>>(a, total, n);
  show("spread", a, 2 * n);
  running_sum<<<1, 1>>>(a, n);
  stores_its_total<<<1, 1>>>(a, b, n);
  adds_in_memory<<<1, 1>>>(a, total, n);
  starts_from_one<<<1, threads>>>(a, total, n);
  show("totals", total, 1);
  scales_by_first<<<1, 1>>>(a, n);
  notes_its_thread<<<1, threads>>>(b, n);
  skips_some<<<1, threads>>>(a, n);
  repeated_by_blocks<<<2, threads>>>(a, n);  // stops repeated_by_blocks: several threads
  launch_with(dim3(threads % 5 + 1, 4, 2), a, width, height);
  launch_with(dim3(threads), a, width, height);
  int blocks, count;
  count = n;
  blocks = n / threads + 1;
  switch (threads % 2) {
    case 0: in_a_case<<<blocks, threads>>>(a, n); break;
    case 1: count *= 2;
    default: after_a_case<<<blocks, threads>>>(a, count);
  }
  show("other blocks", a, 2 * n);
}
