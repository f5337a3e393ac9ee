// Instantiates every device-side facility. nvrtc_test.cpp compiles it.

#include <aligned/c2719.hpp>
#include <aligned/complex_half.hpp>
#include <aligned/complex_struct.hpp>
#include <aligned/complex_view.hpp>
#include <aligned/cu_complex.hpp>
#include <aligned/elementwise.hpp>
#include <aligned/shared_tile.hpp>
#include <aligned/tensor_map.hpp>
#include <aligned/vec.hpp>
#include <aligned/warp_access.hpp>
#include <aligned/warp_atomic.hpp>
#include <aligned/with_alignment.hpp>

using namespace aligned::literals;

struct Own {
  float r, i;
};
ALIGNED_COMPLEX_STRUCT(Own, r, i);

struct Quantised {
  __half2 scale;
  unsigned char codes[24];
};

struct Odd {
  char bytes[19];
};
ALIGNED_BYTE_COPYABLE(Odd);
static_assert(alignof(aligned::padded<Odd>) == 16);

__device__ float real_part(aligned::param<aligned::complex<double>> z) { return z.re; }
ALIGNED_ASSERT_NO_C2719(real_part);

template <class T>
__device__ aligned::complex<T> everything(aligned::complex<T> z) {
  const T x = abs(z) + arg(z) + norm(z) + aligned::norm(z.re);
  z = conj(proj(sqrt(exp(log(log10(fma(z, z, aligned::polar(1, x))))))));
  z = sin(tan(cosh(asin(acosh(atanh(z))))));
  return pow(pow(z, 2), pow(x, z)) / z;
}

#if !defined(KERNEL)
#define KERNEL extern "C" __global__
#endif

KERNEL void use_complex(cuComplex* narrow, aligned::complex<double>* wide, aligned::complex<__half>* tiny) {
  aligned::complex<float>* z = aligned::as_complex(narrow);
  *wide = everything(*wide) * everything(__ldg(z)) + 1_i;
  atomicAdd(z, __shfl_down_sync(~0U, *z, 1));
  atomicAdd(tiny, tiny[1] * tiny[2] / 65536);
  const auto [re, im] = *z * wide->re;
  narrow[1] = Own{re, im} * z[2] + cuCmulf(z[3], z[4]);
}

KERNEL void use_structs(Quantised* blocks, aligned::vec3<float>* points, size_t count) {
  aligned::warp_store(blocks, threadIdx.x, count, aligned::warp_load(blocks + count, threadIdx.x, count));
#if defined(__CUDACC_RTC__)
  auto [x, y, z, padding] = aligned::load(points);
#else
  auto [x, y, z] = aligned::load(points);
#endif
  aligned::padded<float3> place = float3{x, y, z};
  z += place.x * static_cast<float>(length(aligned::vec2<int>{3, blocks->codes[0]} * 2));
  aligned::store(points, points[1] * length(points[2]) + x * y * z);
}

KERNEL void use_elementwise(const __half* in, float* out, Odd* odd, size_t count) {
  aligned::elementwise(
      count, [](size_t, __half x, float& y) { y = __half2float(x); }, aligned::reads(in),
      aligned::writes(out));
  aligned::block_elementwise(count, [](size_t, Odd& row) { ++row.bytes[3]; }, aligned::updates(odd));
}

KERNEL void use_tensor_map(const void** address, const aligned::tensor_map* map) { *address = map->get(); }

KERNEL void use_shared(float* sums) {
  __shared__ aligned::padded_tile<float, 32, 32> padded;
  __shared__ aligned::swizzled_tile<float, 32, 32> swizzled;
  padded[threadIdx.x][threadIdx.y] = swizzled[threadIdx.x][threadIdx.y] = sums[threadIdx.x];
  __syncthreads();
  aligned::warp_atomic_add(sums + threadIdx.x / 4, padded[0][threadIdx.x] + swizzled[0][threadIdx.x]);
}
