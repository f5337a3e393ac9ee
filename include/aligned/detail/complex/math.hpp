#pragma once

// <cmath>, for parts of any precision. nvcc's device pass also reads the host's uses of complex<long double>.
// It warns of each host function that they call, and empties a kernel that really calls one. So in that pass
// a long double goes to a function that is never defined: the host's uses are quiet, and a kernel's stop the
// build.

#include <aligned/detail/standard.hpp>

#if !defined(__CUDACC_RTC__)
#include <cmath>
#endif

namespace aligned {
namespace detail {

template <class T>
ALIGNED_HOST_DEVICE constexpr T usable_here(T x) {
  return x;
}

#if defined(__CUDA_ARCH__) && defined(__NVCC__) && !defined(__CUDACC_RTC__)
__device__ bool complex_of_long_double_is_for_the_host_only();

__host__ __device__ constexpr long double usable_here(long double x) {
  return ALIGNED_DETAIL_IS_CONSTANT_EVALUATED() || complex_of_long_double_is_for_the_host_only() ? x : 0;
}

namespace math {

template <class T>
__device__ inline T on_device(T x) {
  return x;
}

__device__ inline double on_device(long double x) { return static_cast<double>(usable_here(x)); }

#define ALIGNED_DETAIL_MATH(name)                                             \
  template <class... T>                                                       \
  __host__ __device__ inline auto name(T... x) -> decltype(std::name(x...)) { \
    return std::name(math::on_device(x)...);                                  \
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
ALIGNED_DETAIL_MATH(isfinite)
ALIGNED_DETAIL_MATH(isinf)
ALIGNED_DETAIL_MATH(isnan)
ALIGNED_DETAIL_MATH(ldexp)
ALIGNED_DETAIL_MATH(log)
ALIGNED_DETAIL_MATH(log1p)
ALIGNED_DETAIL_MATH(pow)
ALIGNED_DETAIL_MATH(sinh)
ALIGNED_DETAIL_MATH(sqrt)
ALIGNED_DETAIL_MATH(tanh)
#undef ALIGNED_DETAIL_MATH

}  // namespace math
#else
namespace math = std;
#endif

}  // namespace detail
}  // namespace aligned
