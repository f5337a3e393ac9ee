#pragma once

#if !defined(__CUDACC__)
#error "aligned's warp-level headers are for device code: compile this file as CUDA"
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "aligned's warp-level headers need sm_70 or later"
#endif

namespace aligned {
namespace detail {

constexpr unsigned all_lanes = 0xffffffffU;

// Unlike threadIdx.x % 32, right for every block shape.
__device__ inline unsigned lane_index() {
  unsigned lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane % 32;
}

}  // namespace detail
}  // namespace aligned
