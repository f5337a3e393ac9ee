// Kernels whose machine code the tests read: ones that wait, ones that only seem to, and inlined calls.
#include <cstdio>
#ifdef WITH_LIBCUDACXX  // slow to compile
#include <cuda/atomic>
extern "C" __global__ void polls_in_libcudacxx(int* flag) { cuda::atomic_ref<int>(*flag).wait(0); }
#endif
__device__ __forceinline__ float near(const float* p, int i) {
  return __ldg(p + i);
}
__device__ __noinline__ float far(const float* p, int i) {
  return p[3 * i];
}
extern "C" {
__global__ void polls_volatile(volatile int* flag, int* out) { while (!*flag) {} out[threadIdx.x] = 1; }
__global__ void polls_sleeping(volatile int* flag, int* out) { while (*flag != 7) __nanosleep(100); out[threadIdx.x] = 1; }
__global__ void polls_atomic(int* flag, int* out) { while (!atomicAdd(flag, 0)) {} out[threadIdx.x] = 1; }
__global__ void polls_with_timeout(volatile int* flag, int* out) { for (int i = 0; i < 1 << 30 && !*flag; ++i) ++*out; }
__global__ void polls_behind_a_fence(int* flag) { while (!*flag) __threadfence_system(); }
__global__ void swaps_until_set(int* flag, int* out) { while (!atomicCAS_system(flag, 1, 1)) {} out[threadIdx.x] = 1; }
__global__ void swaps_for_maximum(int* best, int value) {
  for (int seen = *best, old = ~seen; old != seen;) { old = seen; seen = atomicCAS(best, old, max(old, value)); }
}
__global__ void unseen_printf(int value) { printf("%d", value); }
__global__ void unseen_heap(void** out) { *out = malloc(8); }
__global__ void unseen_surface(cudaSurfaceObject_t surface) { surf2Dwrite(1, surface, 0, 0); }
__global__ void none_sum(const int* in, int* out, int n) {
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i) sum ^= in[i];
  atomicAdd(out, sum);
}
__global__ void none_inlined(const float* p, float* out) {
  out[threadIdx.x] = near(p, 2 * threadIdx.x);
  out[threadIdx.x + 100] = near(p, 5 * threadIdx.x) + far(p, threadIdx.x);
}
__global__ void none_inlined_again(const float* p, float* out) {
  out[threadIdx.x] = near(p, 7 * threadIdx.x);
}
}
