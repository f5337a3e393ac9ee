#include <cstdio>

__global__ void spread(const unsigned char* pixels, float* out, int window) {
  char counts[16];  // constant-index counts
  for (int k = 0; k < 16; ++k) counts[k] = 0;
  for (int k = 0; k < window; ++k) counts[pixels[threadIdx.x + k] % 16]++;
  int next = 0;
  counts[next++] += counts[window % 16];
  counts[window % 5] = counts[15 - next] + 1;
  for (int k = 1; k < 16; ++k) out[threadIdx.x] += counts[k - 1] * k;
}

__global__ void draw(int* out, int i) {
  int tickets[4] = {};  // constant-index tickets
  *out = tickets[i]++;  // stops tickets: does more than read, set or add
}

__global__ void number(int* out, int i) {
  int ranks[4] = {};  // constant-index ranks
  ranks[i++] = i;  // stops ranks: does more than read, set or add
  *out = ranks[0];
}

int main(int count, char**) {
  unsigned char* pixels;
  float* out;
  cudaMallocManaged(&pixels, 128);
  cudaMallocManaged(&out, 64 * sizeof(float));
  for (int i = 0; i < 128; ++i) pixels[i] = i * i + i / 3, out[i / 2] = 0;
  spread<<<1, 64>>>(pixels, out, count > 1 ? 7 : 25);
  cudaDeviceSynchronize();
  double sum = 0;
  for (int i = 0; i < 64; ++i) sum += out[i] * i;
  printf("%.1f\n", sum);
}
