// flags: -gencode arch=compute_52,code=sm_52 -gencode arch=compute_80,code=sm_80
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double* address, double value) { return *address += value; }
#endif

__device__ void wait_for_copies() { asm volatile("cp.async.wait_all;"); }
__device__ inline void unused() { asm volatile("cp.async.commit_group;"); }
template <bool Async> __device__ void finish() {
  if (Async) asm volatile("cp.async.commit_group;");
}

__global__ void accumulate(double* sum) {
  atomicAdd(sum, 1.0);
  finish<false>();
#if __CUDA_ARCH__ >= 800
  wait_for_copies();
#endif
}
