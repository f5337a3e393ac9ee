#include "kernels.cuh"

__global__ void brighten(Image image, float amount) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < image.count) image.pixels[i] += amount * (1 + image.mask[i]);  // keep-on-device image
}

__device__ float weighed(const float* in, const float* weights, int i) { return in[i] * (1 + weights[i]); }  // keep-on-device sums

__global__ void accumulate(const float* in, const float* weights, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] += weighed(in, weights, i);
}
