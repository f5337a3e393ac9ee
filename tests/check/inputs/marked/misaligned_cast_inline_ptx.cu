// flags: -arch=sm_90
// No cast is written. Each rank moves count / ranks words four at a time, and rank 1 of 4 starts at word 250.
#include <cstdint>

template <bool Rounded>
__global__ void all_reduce(uint32_t* words, size_t count, uint32_t rank, uint32_t ranks) {
  const size_t begin = count * rank / ranks;
  uint32_t* at = words + begin + threadIdx.x * 4;
  uint4 v;
  if (Rounded) {
    asm("ld.global.nc.v4.u32 {%0,%1,%2,%3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(at));
    asm volatile("st.global.v2.u32 [%0+8], {%1,%2};" ::"l"(at), "r"(v.x), "r"(v.y));
    asm volatile("st.global.v2.u32 [%0+4], {%1,%2};" ::"l"(at), "r"(v.x), "r"(v.y));  // expect: misaligned-cast
  } else {
    asm("multimem.ld_reduce.global.add.v4.f32 {%0,%1,%2,%3}, [%4];"  // expect: misaligned-cast
        : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(at) : "memory");
    asm volatile("st.global.v2.u32 [%0], {%1,%2};" ::"l"(at), "r"(v.x), "r"(v.y));
    asm volatile("prefetch.global.L2 [%0];" ::"l"(at + 1));
  }
}

__global__ void stage(const float* in) {
  __shared__ alignas(16) float tile[32][33];
  const auto row = static_cast<unsigned>(__cvta_generic_to_shared(tile[threadIdx.x]));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(row), "l"(in + threadIdx.x));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(row), "l"(in + 4 * threadIdx.x));  // expect: misaligned-cast
}

void reduce() {
  uint32_t* words;
  cudaMalloc(&words, 8192);
  all_reduce<false><<<4, 64>>>(words, 1000, 1, 4);
  all_reduce<true><<<4, 64>>>(words, 1008, 1, 4);
}
