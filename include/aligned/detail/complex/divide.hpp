#pragma once

// (a + bi) / (c + di) = ((ac + bd) + (bc - ad)i) / (cc + dd), without overflow or underflow on the way.

#include <aligned/detail/complex/real_math.hpp>
#include <aligned/detail/complex/type.hpp>

namespace aligned {
namespace detail {

// Where a quotient's two paths meet. nvcc copies the unions of a complex as integers, which costs moves
// there.
template <class T>
struct quotient_parts {
  T re;
  T im;
};

// fraction * 2^exponent, with no limit on the exponent.
template <class T>
struct unbounded {
  T fraction;
  int exponent;
};

template <class T>
ALIGNED_HOST_DEVICE inline unbounded<T> split(T x) {
  int exponent = 0;
  const T fraction = math::frexp(x, &exponent);
  // A zero must never be the larger term of a sum.
  return {fraction, x == 0 ? -100000 : exponent};
}

// ab + cd, keeping the rounding error of one product so that cancellation loses nothing.
template <class T>
ALIGNED_HOST_DEVICE inline unbounded<T> sum_of_products(unbounded<T> a, unbounded<T> b, unbounded<T> c,
                                                        unbounded<T> d) {
  const int left = a.exponent + b.exponent;
  const int right = c.exponent + d.exponent;
  const int exponent = left > right ? left : right;
  const T scaled_a = math::ldexp(a.fraction, left - exponent);
  const T scaled_c = math::ldexp(c.fraction, right - exponent);
  const T cd = scaled_c * d.fraction;
  const T sum = math::fma(scaled_a, b.fraction, cd);
  return {sum - math::fma(-scaled_c, d.fraction, cd), exponent};
}

template <class T>
ALIGNED_HOST_DEVICE inline T quotient(unbounded<T> dividend, unbounded<T> divisor) {
  return math::ldexp(dividend.fraction / divisor.fraction, dividend.exponent - divisor.exponent);
}

template <class T>
ALIGNED_HOST_DEVICE inline quotient_parts<T> divide_finite(T a, T b, T c, T d) {
  const unbounded<T> norm = sum_of_products(split(c), split(c), split(d), split(d));
  return {quotient(sum_of_products(split(a), split(c), split(b), split(d)), norm),
          quotient(sum_of_products(split(b), split(c), split(-a), split(d)), norm)};
}

// Products of floats are exact in double, and far from its limits.
ALIGNED_HOST_DEVICE inline quotient_parts<float> divide_finite(float a, float b, float c, float d) {
  const complex<double> x(a, b);
  const complex<double> y(c, d);
  const moderate_divisor<double> norm(y.re * y.re + y.im * y.im);
  return {static_cast<float>(norm.divide(x.re * y.re + x.im * y.im)),
          static_cast<float>(norm.divide(x.im * y.re - x.re * y.im))};
}

#if defined(__MINGW64__) && defined(__x86_64__) && !defined(__CUDACC__)
// Here fma rounds more than once, which can overflow a quotient. But long double has the range to do without.
inline quotient_parts<double> divide_finite(double a, double b, double c, double d) {
  const complex<long double> x(a, b);
  const complex<long double> y(c, d);
  const long double norm = y.re * y.re + y.im * y.im;
  return {static_cast<double>((x.re * y.re + x.im * y.im) / norm),
          static_cast<double>((x.im * y.re - x.re * y.im) / norm)};
}
#endif

// +-1 for an infinite part and +-0 for any other: the direction in which an infinity lies.
template <class T>
ALIGNED_HOST_DEVICE inline T direction(T part) {
  return math::copysign(math::isinf(part) ? T(1) : T(0), part);
}

template <class T>
ALIGNED_DETAIL_NOINLINE ALIGNED_HOST_DEVICE quotient_parts<T> divide_extreme(T a, T b, T c, T d) {
  if (a == 0 && b == 0 && is_moderate(c * c + d * d)) return {a * c + b * d, b * c - a * d};
  const bool finite_dividend = math::isfinite(a) && math::isfinite(b);
  const bool finite_divisor = math::isfinite(c) && math::isfinite(d);
  if (c == 0 && d == 0) return {a / c, b / c};
  if (finite_dividend && finite_divisor) return divide_finite(a, b, c, d);

  T scale = not_a_number<T>();
  if (finite_divisor) {
    scale = infinity<T>();
    a = direction(a);
    b = direction(b);
  } else if (finite_dividend && (math::isinf(c) || math::isinf(d))) {
    scale = 0;
    c = direction(c) / 2;  // halved so that the sums below stay finite
    d = direction(d) / 2;
  }
  return {scale * (a * c + b * d), scale * (b * c - a * d)};
}

// The plain formula is right whenever its own intermediate results turn out moderate.
template <class T>
ALIGNED_HOST_DEVICE inline quotient_parts<T> divide_parts(T a, T b, T c, T d) {
  const T norm = c * c + d * d;
  const T re = a * c + b * d;
  const T im = b * c - a * d;
  const moderate_divisor<T> divisor(norm);
  const quotient_parts<T> plain{divisor.divide(re), divisor.divide(im)};
  // Both tests come first, so that there is one branch.
  const bool norm_is_moderate = is_moderate(norm);
  const bool parts_are_moderate = is_moderate(math::fabs(re) + math::fabs(im));
  if (norm_is_moderate && parts_are_moderate) return plain;
  return divide_extreme(a, b, c, d);
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> divide(T a, T b, T c, T d) {
  const quotient_parts<T> parts = divide_parts(a, b, c, d);
  return {parts.re, parts.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool is_tame_magnitude(T x) {
  return x < limits<T>::moderate_root && x * limits<T>::moderate_root > 1;
}

// Not recursive: under -G, ptxas would warn that it cannot size the stack.
template <class T>
ALIGNED_HOST_DEVICE constexpr bool is_tame(T x) {
  return x == 0 || is_tame_magnitude(x < 0 ? -x : x);
}

// A constant expression cannot look at bits, so it takes only operands that the plain formula gets right.
template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> divide_in_any_context(T a, T b, T c, T d) {
  return ALIGNED_DETAIL_IS_CONSTANT_EVALUATED() && is_tame(a) && is_tame(b) && is_tame(c) && is_tame(d)
             ? complex<T>((a * c + b * d) / (c * c + d * d), (b * c - a * d) / (c * c + d * d))
             : divide(a, b, c, d);
}

}  // namespace detail
}  // namespace aligned
