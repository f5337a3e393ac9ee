#include <cstdio>

struct Shape { int centres, dims; };

__device__ float distance(const float* point, const float* centre, int dims) {
  float sum = 0;
  for (int k = 0; k < dims; ++k) sum += fabsf(point[k] - centre[k]);  // transposed-copy centres kernel="score"
  return sum;
}

__global__ void score(const float* points, float* centres, float* scores, Shape shape) {
  for (int k = 1; k < shape.dims; ++k) scores[blockIdx.x * shape.centres + threadIdx.x] += centres[k + threadIdx.x * shape.dims];
  scores[blockIdx.x * shape.centres + threadIdx.x] +=
      distance(points + blockIdx.x * shape.dims, centres + threadIdx.x * shape.dims, shape.dims);
}

// It shares the helper, and gives it shared memory and rows that it writes itself.
__global__ void settle(float* centres, float* drift, int dims) {
  __shared__ float first[16];
  if (threadIdx.x < dims) first[threadIdx.x] = centres[threadIdx.x];
  __syncthreads();
  centres[threadIdx.x * dims] += 1;
  drift[threadIdx.x] += distance(centres + threadIdx.x * dims, first, dims) + distance(first, &centres[threadIdx.x * dims], dims);
}

__device__ float span(const float* from, const float* to) { return from[1] + (to - from); }  // transposed-copy ends kernel="measure"

__global__ void measure(const float* ends, float* lengths) { lengths[threadIdx.x] += span(ends + 3 * threadIdx.x, ends + 200); }

__global__ void measure_own(float* lengths) {
  const float own[4]{1, 2, 3, 4};
  lengths[threadIdx.x] += span(own + threadIdx.x % 3, own + 4);
}

struct Keeper { const float* rows; float first; };  // stops kept: no parameter of a kernel

__global__ void forget(float* kept, Keeper* keeper) {
  keeper->first = kept[4 * threadIdx.x];  // transposed-copy kept
  keeper->rows = kept;
}

__global__ void sum_rows(const float* cells, float* sums) { sums[threadIdx.x] = cells[2 * threadIdx.x]; }  // transposed-copy cells  // assumes cells: never overlap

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
  forget<<<1, 32>>>(both, nullptr);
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
#ifdef SETTLES_MORE
  settle<<<1, 40, 0, stream>>>(centres, scores, shape.dims);
  sum_rows<<<1, 8>>>(scores, scores);
#endif
  settle<<<1, shape.centres, 0, stream>>>(centres, scores, shape.dims);
  count_up<<<100, shape.dims, 0, stream>>>(points);
  measure<<<1, 64, 0, stream>>>(points, scores);
  measure_own<<<1, 64, 0, stream>>>(scores);
  sum_rows<<<1, 8, 0, stream>>>(centres, scores);
  cudaDeviceSynchronize();
  double sum = 0;
  for (int i = 0; i < 100 * shape.centres; ++i) sum += scores[i] * (i % 7);
  printf("%.1f\n", sum);
}
