// Effects that no patch sees. They have a file of their own, since the heap marks its whole module.

#include "scenario_support.cuh"

namespace {

__device__ unsigned* kept;

__global__ void borrow_from_heap(unsigned* data) {
  auto* cell = static_cast<volatile unsigned*>(malloc(sizeof(unsigned)));
  *cell = threadIdx.x;
  data[threadIdx.x] += *cell + 1;
  free(const_cast<unsigned*>(cell));
}

__global__ void take_from_heap() { kept = new unsigned[threads]{}; }
__global__ void count_on_heap(unsigned* data) { data[threadIdx.x] += ++kept[threadIdx.x]; }

const Scenario heap("heap", [] {
  const Buffer buffer;
  borrow_from_heap<<<1, 32>>>(buffer.data);
  borrow_from_heap<<<1, 32>>>(buffer.data);
  take_from_heap<<<1, 1>>>();
  count_on_heap<<<1, threads>>>(buffer.data);
  buffer.print();
});

__global__ void speak() { printf("checksum, from the device\n"); }

const Scenario speaking("printf", [] {
  speak<<<1, 1>>>();
  must(cudaDeviceSynchronize());
});

__global__ void bump_surface(cudaSurfaceObject_t surface, unsigned* data) {
  const int byte = static_cast<int>(threadIdx.x * sizeof(unsigned));
  data[threadIdx.x] = surf1Dread<unsigned>(surface, byte) + 1;
  surf1Dwrite(data[threadIdx.x], surface, byte);
}

const Scenario surface("surface", [] {
  const Buffer buffer;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned>();
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  must(cudaMallocArray(&resource.res.array.array, &format, threads, 0, cudaArraySurfaceLoadStore));
  constexpr std::size_t bytes = threads * sizeof(unsigned);
  must(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, buffer.data, bytes, bytes, 1, cudaMemcpyDefault));
  cudaSurfaceObject_t object = 0;
  must(cudaCreateSurfaceObject(&object, &resource));
  bump_surface<<<1, threads>>>(object, buffer.data);
  buffer.print();
});

}  // namespace
