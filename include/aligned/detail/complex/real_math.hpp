#pragma once

// The real functions that the complex ones are built from.

#include <aligned/detail/bit_cast.hpp>

#include <cmath>
#include <cstdint>

namespace aligned {
namespace detail {

// Device code may not call std::numeric_limits without a compiler flag.
template <class T>
struct limits;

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

constexpr double half_pi = 1.5707963267948966;
constexpr double ln_2 = 0.6931471805599453;
constexpr double log10_e = 0.4342944819032518;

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
  return std::fma(std::fma(-x, r, 1.0), r, r);
}

__device__ inline float rough_reciprocal_root(float x) {
  float r;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
  return r;
}

__device__ inline double rough_reciprocal_root(double x) {
  double r;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
  return std::fma(std::fma(-x * r, r, 1.0), 0.5 * r, r);
}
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
    return std::fma(-std::fma(divisor_, quotient, -dividend), reciprocal_, quotient);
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
  return std::fma(std::fma(-root, root, x), T(0.5) * reciprocal, root);
#else
  return std::sqrt(x);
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
  ::sincos(angle, &result.sin, &result.cos);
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
    const T root = std::exp(x / 2);
    return factor * root * root;
  }
  const T fourth_root = std::exp(x / 4);
  return factor * fourth_root * fourth_root * fourth_root * fourth_root;
}

}  // namespace detail
}  // namespace aligned
