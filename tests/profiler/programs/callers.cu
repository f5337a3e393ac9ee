// Built with -rdc. All of the waste is in callees.cu.

#include "scenario_support.cuh"

__device__ void add_to_eighth(unsigned* data, unsigned index);
extern __device__ void (*chosen)(unsigned*, unsigned);

__global__ void call_directly(unsigned* dense, unsigned* sparse) {
  dense[thread_index()] += 1;
  add_to_eighth(sparse, thread_index());
}

__global__ void call_through_pointer(unsigned* dense, unsigned* sparse) {
  dense[thread_index()] += 1;
  chosen(sparse, thread_index());
}

int main() {
  constexpr std::size_t bytes = 8 * sizeof(unsigned) * elements;
  unsigned *dense = nullptr, *sparse = nullptr;
  for (unsigned** data : {&dense, &sparse}) {
    must(cudaMalloc(data, bytes));
    must(cudaMemset(*data, 0, bytes));
  }
  call_directly<<<blocks, threads>>>(dense, sparse);
  call_through_pointer<<<blocks, threads>>>(dense, sparse);
  print_checksum(sparse);
}
