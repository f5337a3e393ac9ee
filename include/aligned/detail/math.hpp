#pragma once

// <cmath>, for parts of any precision. Which of std::'s functions a kernel may call depends on the host
// compiler: under MSVC, std::isnan is for the host alone, and nvcc only warns and drops the call. So device
// code calls nothing in std::, but the C functions that CUDA declares on every platform.
//
// nvcc's device pass also reads the host's uses of complex<long double>. There a long double goes to a
// function that is never defined: the host's uses are quiet, and a kernel's stop the build.

#include <aligned/detail/bit_cast.hpp>

#if !defined(__CUDACC_RTC__)
#include <cmath>
#endif

namespace aligned {
namespace detail {

template <class T>
ALIGNED_HOST_DEVICE constexpr T usable_here(T x) {
  return x;
}

#if defined(__CUDA_ARCH__) && defined(ALIGNED_DETAIL_NVCC)
__device__ bool complex_of_long_double_is_for_the_host_only();

__host__ __device__ constexpr long double usable_here(long double x) {
  return ALIGNED_DETAIL_IS_CONSTANT_EVALUATED() || complex_of_long_double_is_for_the_host_only() ? x : 0;
}
#endif

#if defined(__CUDA_ARCH__)
namespace math {

template <class T>
ALIGNED_HOST_DEVICE inline T on_device(T x) {
  return x;
}

#if !defined(__CUDACC_RTC__)
ALIGNED_HOST_DEVICE inline double on_device(long double x) { return static_cast<double>(usable_here(x)); }
#endif

// The first argument has the type of the result.
#define ALIGNED_DETAIL_MATH(name)                             \
  template <class... Rest>                                    \
  ALIGNED_HOST_DEVICE inline float name(float x, Rest... y) { \
    return ::name##f(x, y...);                                \
  }                                                           \
  template <class T, class... Rest>                           \
  ALIGNED_HOST_DEVICE inline T name(T x, Rest... y) {         \
    return ::name(math::on_device(x), math::on_device(y)...); \
  }
ALIGNED_DETAIL_MATH(asinh)
ALIGNED_DETAIL_MATH(atan2)
ALIGNED_DETAIL_MATH(copysign)
ALIGNED_DETAIL_MATH(cosh)
ALIGNED_DETAIL_MATH(exp)
ALIGNED_DETAIL_MATH(fabs)
ALIGNED_DETAIL_MATH(fma)
ALIGNED_DETAIL_MATH(frexp)
ALIGNED_DETAIL_MATH(hypot)
ALIGNED_DETAIL_MATH(ldexp)
ALIGNED_DETAIL_MATH(log)
ALIGNED_DETAIL_MATH(log1p)
ALIGNED_DETAIL_MATH(pow)
ALIGNED_DETAIL_MATH(sinh)
ALIGNED_DETAIL_MATH(sqrt)
ALIGNED_DETAIL_MATH(tanh)
#undef ALIGNED_DETAIL_MATH

template <class T>
ALIGNED_HOST_DEVICE inline bool isnan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class T>
ALIGNED_HOST_DEVICE inline bool isinf(T x) {
  return math::fabs(x) == static_cast<T>(bit_cast<float>(0x7f800000U));
}

template <class T>
ALIGNED_HOST_DEVICE inline bool isfinite(T x) {
  return math::fabs(x) < static_cast<T>(bit_cast<float>(0x7f800000U));
}

}  // namespace math
#else
namespace math = std;
#endif

}  // namespace detail
}  // namespace aligned
