#pragma once

// CUDA's shuffles, read-only load and atomicAdd, for a complex. Each takes any type and then checks it, so
// that an overload which a program already has is preferred.

#include <aligned/detail/complex/type.hpp>

#if defined(__CUDACC__)
namespace aligned {
namespace detail {

template <class Z>
using if_complex = typename std::enable_if<is_our_complex<Z>::value, Z>::type;

// The built-in type that moves a complex of this size in one access.
template <std::size_t Bytes>
using carrier_t =
    typename std::conditional<Bytes <= 4,
                              typename std::conditional<Bytes == 2, unsigned short, unsigned>::type,
                              typename std::conditional<Bytes == 8, float2, double2>::type>::type;

template <class Z>
struct registers_of {
  using piece = carrier_t<sizeof(Z) == 2 ? 2 : 4>;
  static constexpr int count = sizeof(Z) / sizeof(piece);
  piece at[count];
};

// complex_half.hpp adds the 16-bit types.
template <class T>
struct atomic_adder {
  __device__ static complex<T> add(complex<T>* address, const complex<T>& z) {
    return {::atomicAdd(&address->re, z.re), ::atomicAdd(&address->im, z.im)};
  }
};

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1201
template <>
struct atomic_adder<float> {
  __device__ static complex<float> add(complex<float>* address, const complex<float>& z) {
    if (!__isGlobal(address)) return {::atomicAdd(&address->re, z.re), ::atomicAdd(&address->im, z.im)};
    // CUDA's atomicAdd of a float2 warns when it is given shared memory, even in a branch that is never
    // taken.
    complex<float> before;
    asm volatile("atom.global.add.v2.f32 {%0, %1}, [%2], {%3, %4};"
                 : "=f"(before.re), "=f"(before.im)
                 : "l"(__cvta_generic_to_global(address)), "f"(z.re), "f"(z.im)
                 : "memory");
    return before;
  }
};
#endif

}  // namespace detail

// NOLINTBEGIN(bugprone-reserved-identifier): these overload CUDA's names
#define ALIGNED_DETAIL_SHUFFLE(name, Lane)                                                             \
  template <class Z>                                                                                   \
  __device__ inline detail::if_complex<Z> name(unsigned mask, const Z& z, Lane lane, int width = 32) { \
    auto held = detail::bit_cast<detail::registers_of<Z>>(z);                                          \
    ALIGNED_DETAIL_UNROLL                                                                              \
    for (int i = 0; i < held.count; ++i) held.at[i] = ::name(mask, unsigned{held.at[i]}, lane, width); \
    return detail::bit_cast<Z>(held);                                                                  \
  }
ALIGNED_DETAIL_SHUFFLE(__shfl_sync, int)
ALIGNED_DETAIL_SHUFFLE(__shfl_up_sync, unsigned)
ALIGNED_DETAIL_SHUFFLE(__shfl_down_sync, unsigned)
ALIGNED_DETAIL_SHUFFLE(__shfl_xor_sync, int)
#undef ALIGNED_DETAIL_SHUFFLE

template <class Z>
__device__ inline detail::if_complex<Z> __ldg(const Z* address) {
  return detail::bit_cast<Z>(::__ldg(reinterpret_cast<const detail::carrier_t<sizeof(Z)>*>(address)));
}

// Each part is added atomically. The two parts of the result may be from different moments.
template <class Z>
__device__ inline Z atomicAdd(Z* address, const detail::if_complex<Z>& z) {
  return detail::atomic_adder<typename Z::value_type>::add(address, z);
}

}  // namespace aligned

// For code that writes ::atomicAdd.
using aligned::__ldg;
using aligned::__shfl_down_sync;
using aligned::__shfl_sync;
using aligned::__shfl_up_sync;
using aligned::__shfl_xor_sync;
using aligned::atomicAdd;
// NOLINTEND(bugprone-reserved-identifier)
#endif
