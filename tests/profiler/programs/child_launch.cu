// A coalesced kernel that launches a wasteful one.

#include "scenario_support.cuh"

__global__ void parent(unsigned* data) {
  data[threadIdx.x] += 1;
  __syncthreads();
#ifndef __clang__  // which lints this file, and has no launches from the device
  if (threadIdx.x == 0) bump<1><<<blocks, threads>>>(data);
#endif
}

int main() {
  const Buffer buffer;
  parent<<<1, threads>>>(buffer.data);
  parent<<<1, threads>>>(buffer.data);
  buffer.print();
}
