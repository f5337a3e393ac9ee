#pragma once

// complex<__half> and complex<__nv_bfloat16>. Every function computes in float and rounds once.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <aligned/complex.hpp>

namespace aligned {
namespace detail {

// Named conversions, because PyTorch and others compile with the implicit ones switched off.
template <>
struct part_traits<__half> {
  using part = __half;
  ALIGNED_HOST_DEVICE static float widen(part x) { return __half2float(x); }
  ALIGNED_HOST_DEVICE static part narrow(float x) { return __float2half(x); }
  template <class Number>
  ALIGNED_HOST_DEVICE static part narrow(Number x) {
    return __double2half(static_cast<double>(x));
  }
};

template <>
struct part_traits<__nv_bfloat16> {
  using part = __nv_bfloat16;
  ALIGNED_HOST_DEVICE static float widen(part x) { return __bfloat162float(x); }
  ALIGNED_HOST_DEVICE static part narrow(float x) { return __float2bfloat16(x); }
  template <class Number>
  ALIGNED_HOST_DEVICE static part narrow(Number x) {
    return __double2bfloat16(static_cast<double>(x));
  }
};

#if defined(__CUDACC__)
template <class Half, class Pair>
struct pair_adder {
  __device__ static complex<Half> add(complex<Half>* address, const complex<Half>& z) {
    return bit_cast<complex<Half>>(atomicAdd(reinterpret_cast<Pair*>(address), bit_cast<Pair>(z)));
  }
};

template <>
struct atomic_adder<__half> : pair_adder<__half, __half2> {};
template <>
struct atomic_adder<__nv_bfloat16> : pair_adder<__nv_bfloat16, __nv_bfloat162> {};
#endif

template <class Half>
ALIGNED_HOST_DEVICE inline float in_float(Half x) {
  return part_traits<Half>::widen(x);
}

template <class Half>
ALIGNED_HOST_DEVICE inline complex<float> in_float(const complex<Half>& z) {
  return z;
}

template <class Half>
ALIGNED_HOST_DEVICE inline Half round_to(float x) {
  return part_traits<Half>::narrow(x);
}

template <class Half>
ALIGNED_HOST_DEVICE inline complex<Half> round_to(const complex<float>& z) {
  return complex<Half>(z);
}

template <class Half>
ALIGNED_HOST_DEVICE inline bool round_to(bool comparison) {
  return comparison;
}

}  // namespace detail

// Plain functions, which overload resolution prefers to complex.hpp's templates.
#define ALIGNED_DETAIL_UNARY(Half, Result, name)                   \
  ALIGNED_HOST_DEVICE inline Result name(const complex<Half>& z) { \
    return detail::round_to<Half>(name(detail::in_float(z)));      \
  }

#define ALIGNED_DETAIL_BINARY(Half, Result, name)                                          \
  ALIGNED_HOST_DEVICE inline Result name(const complex<Half>& a, const complex<Half>& b) { \
    return detail::round_to<Half>(name(detail::in_float(a), detail::in_float(b)));         \
  }

#define ALIGNED_DETAIL_WITH_INVERSES(Half, name)     \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, name)    \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, name##h) \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, a##name) \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, a##name##h)

#define ALIGNED_DETAIL_FUNCTIONS(Half)                                                                \
  ALIGNED_DETAIL_BINARY(Half, complex<Half>, operator+)                                               \
  ALIGNED_DETAIL_BINARY(Half, complex<Half>, operator-)                                               \
  ALIGNED_DETAIL_BINARY(Half, complex<Half>, operator*)                                               \
  ALIGNED_DETAIL_BINARY(Half, complex<Half>, operator/)                                               \
  ALIGNED_DETAIL_BINARY(Half, complex<Half>, pow)                                                     \
  ALIGNED_DETAIL_BINARY(Half, bool, operator==)                                                       \
  ALIGNED_DETAIL_UNARY(Half, Half, abs)                                                               \
  ALIGNED_DETAIL_UNARY(Half, Half, arg)                                                               \
  ALIGNED_HOST_DEVICE inline float norm(const complex<Half>& z) { return norm(detail::in_float(z)); } \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, operator-)                                                \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, conj)                                                     \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, proj)                                                     \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, sqrt)                                                     \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, exp)                                                      \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, log)                                                      \
  ALIGNED_DETAIL_UNARY(Half, complex<Half>, log10)                                                    \
  ALIGNED_DETAIL_WITH_INVERSES(Half, sin)                                                             \
  ALIGNED_DETAIL_WITH_INVERSES(Half, cos)                                                             \
  ALIGNED_DETAIL_WITH_INVERSES(Half, tan)                                                             \
  ALIGNED_HOST_DEVICE inline complex<Half> polar(Half magnitude, Half angle) {                        \
    return complex<Half>(polar(detail::in_float(magnitude), detail::in_float(angle)));                \
  }                                                                                                   \
  ALIGNED_HOST_DEVICE inline complex<Half> fma(const complex<Half>& z, const complex<Half>& w,        \
                                               const complex<Half>& addend) {                         \
    return complex<Half>(fma<float>(z, w, addend));                                                   \
  }

ALIGNED_DETAIL_FUNCTIONS(__half)
ALIGNED_DETAIL_FUNCTIONS(__nv_bfloat16)

#undef ALIGNED_DETAIL_FUNCTIONS
#undef ALIGNED_DETAIL_WITH_INVERSES
#undef ALIGNED_DETAIL_BINARY
#undef ALIGNED_DETAIL_UNARY

}  // namespace aligned
