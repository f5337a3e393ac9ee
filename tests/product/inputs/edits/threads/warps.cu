#include "numbers.h"

__global__ void first_thread(const float* a, float* range, int n) {
  if (threadIdx.x == 0 && blockIdx.x == 0) {
    float least = 99, most = 0;
    for (int i = 0; i < n; ++i) {
      least = fminf(least, a[i] + i % 3);  // warp-per-row first_thread
      most = fmaxf(most, a[i] + i % 5);
    }
    *range = most - least;
  }
}

__global__ void row_of_block(float* a, int n) {
  for (int k = 0; k < n; ++k) a[blockIdx.x * n + k] += blockIdx.x % 3;  // warp-per-row row_of_block
}

__global__ void rows_of_one_block(float* a, int rows, int n) {
  for (int row = threadIdx.x; row < rows; row += blockDim.x)
    for (int k = 0; k < n; ++k) a[row * n + k] += threadIdx.x % 5;  // warp-per-row rows_of_one_block
}

__global__ void rows_of_two_blocks(float* a, int rows, int n) {
  if (threadIdx.x < rows)  // stops rows_of_two_blocks: divided into blocks
    for (int k = 0; k < n; ++k) atomicAdd(&a[threadIdx.x * n + k], 1.0f);  // warp-per-row rows_of_two_blocks
}

__device__ int next_of(int* state) { return *state = (*state * 5 + 3) % 64; }

__global__ void goes_on_counting(const float* a, int* states, float* out, int rows, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  int k, left = 2 * n;
  float sum = 0;
  for (k = row % 3; k < n; ++k, left -= 2) sum += a[row * n + k];  // warp-per-row goes_on_counting
  do {
    const int drawn = 1 + next_of(&states[row]) % 7;
    k += drawn;
  } while (states[row] % 4 != 0 && k < n + 20);
  left += atomicAdd(&states[row], 2);
  out[row] = sum + k + left;
}

__device__ int next_and_count(int* state, int& calls) { return ++calls + next_of(state); }

__global__ void counts_its_calls(const float* a, int* states, float* out, int rows, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  int k, calls = 0;
  float sum = 0;
  for (k = 0; k < n; ++k) sum += a[row * n + k];          // warp-per-row counts_its_calls
  const int drawn = next_and_count(&states[row], calls);  // stops counts_its_calls: which one lane must do
  out[row] += sum + k + drawn + calls;
}

__global__ void reads_beside_the_call(const float* a, int* states, float* out, int rows, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  int k;
  float sum = 0;
  for (k = 0; k < n; ++k) sum += a[row * n + k];                // warp-per-row reads_beside_the_call
  const int drawn = next_of(&states[row]) ? states[row] : -1;  // stops reads_beside_the_call: which one lane must do
  out[row] += sum + k + drawn;
}

__global__ void with_scratch(const float* a, float* out, int rows, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float apart, sum = 0;
  for (int k = 0; k < n; ++k) {
    apart = a[row * n + k];  // warp-per-row with_scratch
    apart = apart - a[k];
    sum += apart * apart;
  }
  out[row] += sum;
}

__global__ void sometimes_scratch(const float* a, float* out, int rows, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float run = 0, sum = 0;
  for (int k = 0; k < n; ++k) {
    if (a[row * n + k] < 3) run = 0;  // warp-per-row sometimes_scratch // stops sometimes_scratch: uses a total
    run += 1;
    sum += run;
  }
  out[row] += sum;
}

void run_warps(int rows, int n, int threads) {
  float *a = numbers<float>(rows * n), *out = numbers<float>(rows);
  int* states = numbers<int>(rows);
  const int blocks = (rows + threads - 1) / threads;
  first_thread<<<1, 1>>>(a, out, rows * n);
  show("first_thread", out, 1);
  row_of_block<<<rows, 1>>>(a, n);
  rows_of_one_block<<<1, threads>>>(a, rows, n);
  rows_of_two_blocks<<<2, 64>>>(a, rows, n);
  show("rows of blocks", a, rows * n);
  goes_on_counting<<<blocks, threads>>>(a, states, out, rows, n);
  with_scratch<<<blocks, threads>>>(a, out, rows, n);
  sometimes_scratch<<<blocks, threads>>>(a, out, rows, n);
  show("goes_on_counting", out, rows);
  counts_its_calls<<<blocks, threads>>>(a, states, out, rows, n);
  reads_beside_the_call<<<blocks, threads>>>(a, states, out, rows, n);
  show("states", states, rows);
}
