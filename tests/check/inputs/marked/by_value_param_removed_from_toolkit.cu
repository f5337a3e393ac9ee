// flags: --target=x86_64-pc-windows-msvc -fms-compatibility-version=19.29
// This builds with CUDA 11. Later toolkits removed what it uses.
#include <cuda.h>
#include <cuda_texture_types.h>

struct alignas(128) Plan {
  char bytes[128];
};
void run(Plan plan);  // expect: by-value-param

texture<uchar4, 2, cudaReadModeNormalizedFloat> image;
__global__ void sample(float4* out) { out[threadIdx.x] = tex2D(image, threadIdx.x, 0); }

int clock_of(const cudaDeviceProp& properties, cudaArray* pixels, CUcontext* context) {
  cuCtxCreate(context, 0, 0);
  image.filterMode = cudaFilterModeLinear;
  cudaBindTextureToArray(image, pixels);
  cudaThreadSynchronize();
  return properties.clockRate;
}
