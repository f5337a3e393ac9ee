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
#ifdef FOR_BLOCKS
__device__ __noinline__ float scaled(float x) { return x * 1.1; }
extern "C" __global__ void powers(float* values, int n) {
  float x = *values;
#pragma unroll 1
  for (int i = 0; i < n; ++i) x = x * x + 1;
  *values = scaled(x);
}
#endif
#ifdef FOR_SCOUTS
__global__ void some_threads(int* out) { asm volatile("bar.sync 1, 64;"); *out = 1; }
__global__ void all_threads(int* out) { out[1] = __syncthreads_count(*out); }
__global__ void diverged(int* out) { if (out[threadIdx.x]) { *out = 2; asm volatile("barrier.sync 0;"); } else { asm volatile("barrier.sync 0;"); } }
__global__ void shared_turns(int* out) { __shared__ volatile int turn; while (turn != threadIdx.x) {} turn = ++*out; }
__global__ void in_registers(int* out, int n) { int x = threadIdx.x; while (x < n) x = 3 * x + 1; *out = x; }
#if __CUDA_ARCH__ >= 800
__global__ void unseen_discard(int* line) { asm volatile("discard.global.L2 [%0], 128;" ::"l"(line)); }
#endif
#endif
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
