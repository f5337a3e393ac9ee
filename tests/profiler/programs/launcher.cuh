#pragma once

// How a project may launch its loops: the kernel is in a header, and the work is in the caller's lambda.

template <class Body>
__global__ void loop_kernel(int count, Body body) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) body(i);
}

template <class Body>
void parallel_for(int count, Body body) {
  loop_kernel<<<(count + 255) / 256, 256>>>(count, body);
}

template <class Body>
__device__ void visit_cell(const Body& work, int cell, int width) {
  work(cell / width, cell % width);
}

template <class Body>
__global__ void cells_kernel(Body body, int width, int cells) {
  for (int cell = blockIdx.x * blockDim.x + threadIdx.x; cell < cells; cell += gridDim.x * blockDim.x)
    visit_cell(body, cell, width);
}

struct Plane {
  float* values;
  int width;

  __host__ __device__ float& operator()(int x, int y) const { return values[y * width + x]; }
};
