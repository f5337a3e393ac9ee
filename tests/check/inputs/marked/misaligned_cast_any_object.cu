// flags: -arch=sm_80
// Variables of every kind that are moved at more than their own alignment, each beside one that is declared right.
#include <cuda_fp16.h>

struct Heading { float x, y, z, bounces; };
struct alignas(16) WideHeading { float x, y, z, bounces; };
__constant__ float4 start;
__constant__ float weights[8];
__constant__ __align__(16) float wide_weights[8];
__device__ float table[8];  // every variable in global memory starts on a boundary

__device__ void relaunch(Heading* heading) { *(float4*)heading = start; }  // expect: misaligned-cast
__device__ void relaunch(WideHeading* heading) { *(float4*)heading = start; }

template <int Alignment>
struct alignas(Alignment) Tile {
  float values[4];
  __device__ void load(const float4* from) { *reinterpret_cast<float4*>(values) = *from; }  // expect: misaligned-cast
};
struct alignas(16) WideTile {
  float values[4];
  __device__ void load(const float4* from) { *reinterpret_cast<float4*>(values) = *from; }
};

__global__ void photons(float4* out, unsigned* words) {
  Heading narrow;
  WideHeading wide;
  relaunch(&narrow);
  relaunch(&wide);
  Tile<4> tile;
  WideTile wide_tile;
  tile.load(out);
  wide_tile.load(out);

  __shared__ int counter;
  __shared__ long long wide_counter;
  atomicAdd((unsigned long long*)&counter, 1);  // expect: misaligned-cast
  atomicAdd((unsigned long long*)&wide_counter, 1);
  float x = narrow.x, y = wide.y;
  out[0].x = reinterpret_cast<float2&>(x).y;  // expect: misaligned-cast
  words[0] = *reinterpret_cast<unsigned*>(&y);
  __half2 pair = __floats2half2_rn(x, y);
  words[1] = *reinterpret_cast<unsigned*>(&pair);

  out[1] = *(const float4*)weights;  // expect: misaligned-cast
  out[2] = *(const float4*)wide_weights;
  out[3] = *(const float4*)table;
}
