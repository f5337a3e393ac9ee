// flags: -gencode=arch=compute_75,code=[compute_75,sm_75] -gencode arch=compute_80,code=sm_80
#include <cooperative_groups.h>
#include <cuda/ptx>
#include <cuda_bf16.h>

__global__ void newer(unsigned* words, float4* quads) {
  words[0] = __reduce_add_sync(~0u, words[1]);  // expect: arch-feature
  atomicAdd(quads, quads[1]);                   // expect: arch-feature
  cooperative_groups::this_cluster().sync();    // expect: arch-feature
  cudaGridDependencySynchronize();              // expect: arch-feature
  cuda::ptx::cp_async_bulk_commit_group();      // expect: arch-feature
  words[2] = __match_any_sync(~0u, words[3]) + __dp4a(1, 2, 3) + cuda::ptx::get_sreg_laneid();
#if __CUDA_ARCH__ >= 800
  words[4] = __reduce_min_sync(~0u, words[5]);
  asm volatile("fence.proxy.async;");  // expect: arch-feature
#endif
}

__global__ void hopper_only(int* out) {  // expect: arch-feature
#if __CUDA_ARCH__ >= 900
  *out = 1;
#endif
}
__global__ void ampere_only(int* out) {
#if __CUDA_ARCH__ >= 800
  *out = 1;
#endif
}
__global__ void debug_only(int* out) {
#ifdef TRACE
  *out = 1;
#endif
}
