#include <cstdio>
#include <vector>

#include "kernels.cuh"

#define LAUNCH(kernel, array) kernel<<<1, 32>>>(array)

template <class T>
__global__ void count_up(T* numbers) { numbers[threadIdx.x] += threadIdx.x; }  // keep-on-device numbers

__global__ void halve(float* values) { values[threadIdx.x] /= 2; }  // keep-on-device values
__global__ void negate(float* signs) { signs[threadIdx.x] *= -1; }  // keep-on-device signs
__global__ void square(float* sides) { sides[threadIdx.x] *= sides[threadIdx.x]; }  // keep-on-device sides
__global__ void raise_all(float* levels) { levels[threadIdx.x] += 1; }  // keep-on-device levels

template <class T>
T* managed_zeros(int count) {
  T* numbers;
  cudaMallocManaged(&numbers, count * sizeof(T));
  for (int i = 0; i < count; ++i) numbers[i] = 0;
  return numbers;
}

template <class T>
void count_up_once(T* numbers) { count_up<<<1, 32>>>(numbers); }

float* next_of(float*& array) { return array++; }

int main(int arguments, char**) {
  const int count = arguments > 1 ? 1000 : 300000;
  const Image image{managed_zeros<float>(count), managed_zeros<float>(count), count};
  std::vector<float*> sums{managed_zeros<float>(count)};
  int* tally = managed_zeros<int>(32);
  float *weights, *cursor = sums[0];
  cudaMalloc(&weights, count * sizeof(float));
  cudaMemset(weights, 0, count * sizeof(float));
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  int turn = 0;

  count_up_once(tally);
  count_up_once(image.mask);
  for (int round = 0; round < 3; ++round)
    brighten<<<(count + 255) / 256, 256>>>(image, round);
  if (count > 0) accumulate<<<(count + 255) / 256, 256, 0, streams[0]>>>(image.pixels + 1, weights, sums[0], count - 1);
  else puts("nothing to add");
  LAUNCH(halve, image.pixels);  // stops values: in a macro
  negate<<<1, 32, 0, streams[turn++]>>>(image.pixels);  // stops signs: stream that cannot be written twice
  square<<<1, 32>>>(next_of(cursor));  // stops sides: pointer to managed memory
  raise_all<<<1, 32>>>(weights);  // stops levels: pointer to managed memory

  // A prefetch must not join a graph, nor hide an earlier error.
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  std::size_t nodes = 0;
  cudaStreamBeginCapture(streams[1], cudaStreamCaptureModeGlobal);
  accumulate<<<(count + 255) / 256, 256, 0, streams[1]>>>(image.pixels, weights, sums[0], count);
  cudaStreamEndCapture(streams[1], &graph);
  cudaGraphGetNodes(graph, nullptr, &nodes);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, streams[1]);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  cudaSetDevice(-1);
  count_up_once(tally);
  const bool has_failed = cudaGetLastError() != cudaSuccess;
  cudaDeviceSynchronize();

  double total = 0;
  for (int i = 0; i < count; ++i) total += sums[0][i] * (i % 7);
  printf("%.1f %d %zu %d %d\n", total, tally[31], nodes, turn, has_failed);
}
