#include <cstdio>

constexpr int most = 1024;
__device__ float history[most][8];
__device__ float flat[most][8];
__device__ int steps[1 << 12];
__device__ float saved[most][8];

__global__ void record(int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < 8 && i < n; ++k) history[i][k] = i % 13 * k;  // interleave history 32
  for (int k = 0; k < 4 && i < n; ++k) steps[(i << 2) + k] = i % 5 + k;  // interleave steps 16
}

__global__ void add_up(float* sum) { atomicAdd(sum, history[blockIdx.x][3] - history[blockIdx.x / 2][7] + steps[blockIdx.x * 3]); }

__global__ void overrun(int k) { flat[threadIdx.x][k] = 0; }  // interleave flat 32  // stops flat: not shown to stay within

__global__ void fill() { saved[threadIdx.x][0] = 1; }  // interleave saved 32
void save(float* host) { cudaMemcpyFromSymbol(host, saved, 32); }  // stops saved: more than one element

int main(int count, char**) {
  const int n = count > 1 ? 77 : most;
  float* sum;
  cudaMallocManaged(&sum, sizeof *sum);
  *sum = 0;
  record<<<(n + 63) / 64, 64>>>(n);
  add_up<<<n, 1>>>(sum);
  cudaDeviceSynchronize();
  printf("%.1f\n", *sum);
}
