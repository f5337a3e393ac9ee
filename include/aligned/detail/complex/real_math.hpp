#pragma once

// The real functions that the complex ones are built from.

#include <aligned/detail/bit_cast.hpp>
#include <aligned/detail/math.hpp>

#if !defined(__CUDACC_RTC__)
#include <cfloat>
#endif

namespace aligned {
namespace detail {

// Device code may not call std::numeric_limits without a compiler flag.
template <class T>
struct limits {
  static_assert(
      sizeof(T) == 0,
      "aligned: a complex of integers has +, -, *, conj and norm. For more, convert it to complex<float>");
};

template <>
struct limits<float> {
  static constexpr float epsilon = 1.1920929e-7F;
  static constexpr float largest_exp_argument = 88;
  static constexpr float moderate_root = 1e9F;  // twice its square is still moderate
};

template <>
struct limits<double> {
  static constexpr double epsilon = 2.220446049250313e-16;
  static constexpr double largest_exp_argument = 709;
  static constexpr double moderate_root = 1e75;
};

#if !defined(__CUDACC_RTC__)
template <>
struct limits<long double> {
  static constexpr long double epsilon = LDBL_EPSILON;
  static constexpr long double largest_exp_argument = LDBL_MAX_EXP * 0.693L;
  static constexpr long double moderate_root = 1e75L;
};
#endif

template <class T>
struct constants {
  static constexpr T half_pi = static_cast<T>(1.57079632679489661923132169163975144L);
  static constexpr T ln_2 = static_cast<T>(0.693147180559945309417232121458176568L);
  static constexpr T log10_e = static_cast<T>(0.434294481903251827651128918916605082L);
};

template <class T>
ALIGNED_HOST_DEVICE inline T infinity() {
  return static_cast<T>(bit_cast<float>(std::uint32_t{0x7f800000}));
}

template <class T>
ALIGNED_HOST_DEVICE inline T not_a_number() {
  return static_cast<T>(bit_cast<float>(std::uint32_t{0x7fc00000}));
}

// Whether x is positive and so far inside the exponent range that the product or quotient of two such
// numbers is normal: within 2^+-62 or 2^+-510. Integer tests leave the GPU's floating-point units free.
ALIGNED_HOST_DEVICE inline bool is_moderate(float x) {
  return bit_cast<std::uint32_t>(x) - ((127U - 62U) << 23U) < (124U << 23U);
}

ALIGNED_HOST_DEVICE inline bool is_moderate(double x) {
#if defined(__CUDA_ARCH__)
  const auto high = static_cast<std::uint32_t>(__double2hiint(x));
#else
  const auto high = static_cast<std::uint32_t>(bit_cast<std::uint64_t>(x) >> 32U);
#endif
  return high - ((1023U - 510U) << 20U) < (1020U << 20U);
}

// For long double, whose bits differ from one platform to the next.
template <class T>
ALIGNED_HOST_DEVICE inline bool is_moderate(T x) {
  return x * limits<T>::moderate_root * limits<T>::moderate_root > 1 &&
         x < limits<T>::moderate_root * limits<T>::moderate_root;
}

#if defined(__CUDA_ARCH__)
// The GPU divides and takes roots in software. With a moderate operand, the hardware's estimate and
// Newton's method do the job without the built-in versions' range checks.

__device__ inline float rough_reciprocal(float x) {
  float r;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
  return r;
}

__device__ inline double rough_reciprocal(double x) {
  double r;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
  return math::fma(math::fma(-x, r, 1.0), r, r);
}

__device__ inline float rough_reciprocal_root(float x) {
  float r;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
  return r;
}

__device__ inline double rough_reciprocal_root(double x) {
  double r;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
  return math::fma(math::fma(-x * r, r, 1.0), 0.5 * r, r);
}

__device__ inline void sin_cos(float angle, float* sin, float* cos) { ::sincosf(angle, sin, cos); }
__device__ inline void sin_cos(double angle, double* sin, double* cos) { ::sincos(angle, sin, cos); }

// Never run: nvcc's device pass also reads the host's uses of complex<long double>.
template <class T>
__device__ T rough_reciprocal(T x);
template <class T>
__device__ T rough_reciprocal_root(T x);
template <class T>
__device__ void sin_cos(T angle, T* sin, T* cos);
#endif

// Divides any number of values for the price of one reciprocal. The quotients must not overflow.
template <class T>
class moderate_divisor {
 public:
  ALIGNED_HOST_DEVICE explicit moderate_divisor(T divisor) : divisor_(divisor) {
#if defined(__CUDA_ARCH__)
    reciprocal_ = rough_reciprocal(divisor);
#endif
  }

  ALIGNED_HOST_DEVICE T divide(T dividend) const {
#if defined(__CUDA_ARCH__)
    const T quotient = dividend * reciprocal_;
    return math::fma(-math::fma(divisor_, quotient, -dividend), reciprocal_, quotient);
#else
    return dividend / divisor_;
#endif
  }

 private:
  T divisor_;
  T reciprocal_ = 0;
};

template <class T>
ALIGNED_HOST_DEVICE inline T sqrt_of_moderate(T x) {
#if defined(__CUDA_ARCH__)
  const T reciprocal = rough_reciprocal_root(x);
  const T root = x * reciprocal;
  return math::fma(math::fma(-root, root, x), T(0.5) * reciprocal, root);
#else
  return math::sqrt(x);
#endif
}

template <class T>
struct sine_cosine {
  T sin;
  T cos;
};

// Host compilers merge the two calls themselves.
template <class T>
ALIGNED_HOST_DEVICE inline sine_cosine<T> sin_cos(T angle) {
#if defined(__CUDA_ARCH__)
  sine_cosine<T> result;
  sin_cos(angle, &result.sin, &result.cos);
  return result;
#else
  return {std::sin(angle), std::cos(angle)};
#endif
}

// factor * e^x, where e^x alone may overflow.
template <class T>
ALIGNED_HOST_DEVICE inline T times_exp(T factor, T x) {
  if (factor == 0) return factor;
  if (x < 2 * limits<T>::largest_exp_argument) {
    const T root = math::exp(x / 2);
    return factor * root * root;
  }
  const T fourth_root = math::exp(x / 4);
  return factor * fourth_root * fourth_root * fourth_root * fourth_root;
}

}  // namespace detail
}  // namespace aligned
