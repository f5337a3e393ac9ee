// An argument chooses another count. It prints a digest of all results.
#include <cstdio>

#define COUNT(address) atomicAdd(address, 1)

__device__ float atomicLeast(float* address, float value) {
  int *bits = (int*)address, old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __float_as_int(fminf(value, __int_as_float(assumed))));  // reduce-in-warp least
  } while (assumed != old);
  return __int_as_float(old);
}

__device__ void atomicMost(float* address, float value) {
  unsigned seen = __float_as_uint(*address);
  while (__uint_as_float(seen) < value) {
    const unsigned assumed = seen;
    if ((seen = atomicCAS((unsigned*)address, assumed, __float_as_uint(value))) == assumed) break;
  }
}

__device__ void atomicBlend(float* address, float value) {
  int old = __float_as_int(*address), assumed;
  do {
    assumed = old;
    old = atomicCAS((int*)address, assumed, __float_as_int(value + __int_as_float(assumed) / 2));  // reduce-in-warp blend  // stops blend: no atomic that is shown
  } while (assumed != old);
}

__device__ int key_of(int i) { return i * 7 % 11; }

template <class T>
__device__ void add_to(T* bins, int i) {
  atomicAdd(&bins[key_of(i) % 3], T(i % 4));  // reduce-in-warp add_to
}

__global__ void tally(int* ints, float* floats, int* places, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  add_to(ints, i);
  add_to(floats, i);
  if (i % 3 == 0) atomicMin(ints + 3, -i), atomicMax(ints + 4, i);  // reduce-in-warp extremes
  places[atomicAdd(ints + 5, 1)] += 1;  // reduce-in-warp queue
  atomicLeast(floats + 3, -i * 0.5f);
  if (i % 2 == 0)
    atomicMost(&floats[4 + i % 4], key_of(i) + i);  // reduce-in-warp most
  COUNT(ints + 6);  // reduce-in-warp macro  // stops macro: inside a macro
}

__device__ void signal(unsigned* done) { atomicAdd(done, 1); }
__global__ void last_block(float* partial, unsigned* done) {
  partial[blockIdx.x] = 1;
  __threadfence();  // stops last_block: fence
  signal(done);  // reduce-in-warp last_block
}

__global__ void histogram(int* bins, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  bins += 8;
  atomicAdd(&bins[(x * 31 + y) % 5000], 1);  // reduce-in-block histogram
  if (x == y) atomicAdd(bins, 2);
}

__global__ void block_totals(float* total) {
  __shared__ int sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, blockIdx.x % 3);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, sum);  // reduce-in-block block_totals
}

__global__ void reads_its_bins(int* bins) {
  atomicAdd(&bins[threadIdx.x % 2], 1);  // reduce-in-block reads_its_bins
  if (bins[0] > 100) bins[2] = 1;  // stops reads_its_bins: uses 'bins' too
}

__global__ void uses_the_result(int* next, int* out) {
  out[atomicAdd(next, 1)] = 1;  // reduce-in-block uses_the_result  // stops uses_the_result: result goes unused
}

__device__ int own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ void vote(int* bins, int key) {
  atomicAdd(&bins[(key + blockIdx.x) % 7], 1);
}
__global__ void through_helpers(int* bins, int count) {
  if (own_index() < count) vote(bins, own_index());  // reduce-in-block helpers
}

__device__ int block_number();
__global__ void declared_twice(int* bins) {
  atomicAdd(&bins[block_number() % 2], 1);  // reduce-in-block declared_twice
}
__device__ int block_number() { return blockIdx.x; }  // stops declared_twice: another parameter

__device__ int bin_of(int block = blockIdx.x) { return block % 2; }  // stops by_default: default value
__global__ void by_default(int* bins) {
  atomicAdd(&bins[bin_of()], 1);  // reduce-in-block by_default
}

__global__ void leaves_early(int* bins, int count) {
  if (threadIdx.x >= count) return;  // stops leaves_early: ends a thread early
  __syncthreads();
  atomicAdd(bins, 1);  // reduce-in-block leaves_early
}

template <class T>
T* zeros(int count) {
  T* made;
  cudaMallocManaged(&made, count * sizeof(T));
  for (int i = 0; i < count; ++i) made[i] = 0;
  return made;
}

template <class T>
void print(const T* values, int count) {
  double digest = 0;
  for (int i = 0; i < count; ++i) digest += values[i] * (i + 1.0);
  printf("%.17g\n", digest);
}

int main(int argc, char**) {
  const int count = argc > 1 ? 77 : 5003;
  int *ints = zeros<int>(5008), *places = zeros<int>(count);
  float* floats = zeros<float>(9);
  tally<<<(count + 99) / 100, 100>>>(ints, floats, places, count);
  histogram<<<dim3((count + 23) / 24, 41), dim3(24, 5)>>>(ints, count, 203);
  through_helpers<<<count, 32>>>(ints + 100, 31 * count);
  block_totals<<<count, 64>>>(floats + 8);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  print(ints, 5008);
  print(places, count);
  print(floats, 9);
}
