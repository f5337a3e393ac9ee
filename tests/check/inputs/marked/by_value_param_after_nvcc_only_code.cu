// flags: -arch=sm_100 -rdc=true --extended-lambda
#include <cuda_fp16.h>
#include <curand_kernel.h>
#include <mma.h>
#include <cassert>
#include <cstdio>

struct Counter { __device__ Counter() : value(0) {} int value; };
template <class T> __global__ void child(T* out) { *out = 1; }
__global__ void plain_child() {}
__global__ void __launch_bounds__(128, 2) __cluster_dims__(2, 1, 1) parent(int* out, cudaTextureObject_t texture) {
  __shared__ Counter counters[4];
  __nv_atomic_fetch_add(out, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  child<<<1, 1>>>(out);
  plain_child<<<1, 1>>>();
  uint3 index = threadIdx;
  float f;
  unsigned short h;
  asm("{ .reg .pred p; cvt.rn.f16.f32 %0, %2; mov.u32 %1, %clock; }" : "=h"(h), "=f"(f) : "f"(1.0f), "l"(out), "n"(3), "d"(1.0));
  assert(out);
  printf("%f", tex2D<float>(texture, 0, 0) + rsqrtf(f) + __half2float(__half(f)) + max(1, 2) + __ldcs(out) + isnan(f));
}
int smaller(int a, int b) { return min(a, b); }

struct alignas(128) Line { char bytes[128]; };
void touch(Line line);  // expect: by-value-param
