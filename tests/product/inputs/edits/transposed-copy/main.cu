#include <cstdio>

struct Shape { int centres, dims; };

__device__ float distance(const float* point, const float* centre, int dims) {
  float sum = 0;
  for (int k = 0; k < dims; ++k) sum += fabsf(point[k] - centre[k]);  // transposed-copy centres
  return sum;
}

__global__ void score(const float* points, float* centres, float* scores, Shape shape) {
  for (int k = 1; k < shape.dims; ++k) scores[blockIdx.x * shape.centres + threadIdx.x] += centres[k + threadIdx.x * shape.dims];
  scores[blockIdx.x * shape.centres + threadIdx.x] +=
      distance(points + blockIdx.x * shape.dims, centres + threadIdx.x * shape.dims, shape.dims);
}

__global__ void count_up(float* numbers) { numbers[blockIdx.x * blockDim.x + threadIdx.x] += blockIdx.x + threadIdx.x % 5; }

__global__ void relax(float* rows) { rows[8 * threadIdx.x] += 1; }  // transposed-copy rows  // stops rows: may write 'rows'

__global__ void smear(const float* in, float* out) {
  out[threadIdx.x] = 1;
  __syncthreads();
  out[64 + threadIdx.x] = in[2 * threadIdx.x];  // transposed-copy in  // assumes in: never overlap
}

__global__ void pick(const float* table, float* out, int width) { out[threadIdx.x] = table[threadIdx.x * width]; }  // transposed-copy table

float* zeros(int count) {
  float* numbers;
  cudaMallocManaged(&numbers, count * sizeof(float));
  cudaMemset(numbers, 0, count * sizeof(float));
  return numbers;
}

void never_called(float* both, int width) {
  smear<<<1, 32>>>(both, both);
  pick<<<1, 32>>>(both, both, width++);  // stops table: cannot be written twice
}

int main(int count, char**) {
  const Shape shape{40, count > 1 ? 3 : 16};
  float *points = zeros(100 * shape.dims), *centres = zeros(shape.centres * shape.dims), *scores = zeros(100 * shape.centres);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int round = 0; round < 3; ++round) {
    count_up<<<shape.centres, shape.dims, 0, stream>>>(centres);
    score<<<100, shape.centres, 0, stream>>>(points, centres, scores, shape);
  }
  cudaDeviceSynchronize();
  double sum = 0;
  for (int i = 0; i < 100 * shape.centres; ++i) sum += scores[i] * (i % 7);
  printf("%.1f\n", sum);
}
