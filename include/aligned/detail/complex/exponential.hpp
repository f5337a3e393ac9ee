#pragma once

#include <aligned/detail/complex/polar.hpp>

namespace aligned {
namespace detail {

// Adding |x| to |z| never cancels; the root's other part follows from 2 * re * im = y.
template <class T>
ALIGNED_HOST_DEVICE inline complex<T> arrange_root(T x, T y, T larger, T smaller) {
  return x >= 0 ? complex<T>(larger, smaller) : complex<T>(math::fabs(smaller), math::copysign(larger, y));
}

template <class T>
ALIGNED_DETAIL_NOINLINE ALIGNED_HOST_DEVICE complex<T> sqrt_extreme(T x, T y) {
  if (math::isinf(y)) return {infinity<T>(), y};
  if (x == 0 && y == 0) return {0, y};
  // Scaling by a square keeps the sum finite, and gives subnormals their full precision.
  const T root_of_scale = math::fabs(x) + math::fabs(y) > 1 ? T(0.5) : 1 / limits<T>::epsilon;
  const T scale = root_of_scale * root_of_scale;
  const T larger =
      math::sqrt((math::hypot(x * scale, y * scale) + math::fabs(x * scale)) / 2) / root_of_scale;
  return arrange_root(x, y, larger, y / (2 * larger));
}

template <class T>
ALIGNED_DETAIL_NOINLINE ALIGNED_HOST_DEVICE complex<T> exp_extreme(T x, T y) {
  if (math::isinf(x) && !math::isfinite(y)) return x < 0 ? complex<T>(0, 0) : complex<T>(x, y - y);
  const sine_cosine<T> unit = sin_cos(y);
  return {times_exp(unit.cos, x), times_exp(unit.sin, x)};
}

template <class T>
ALIGNED_HOST_DEVICE inline T log_abs(const complex<T>& z) {
  const bool real_is_larger = math::fabs(z.re) > math::fabs(z.im);
  const T larger = math::fabs(real_is_larger ? z.re : z.im);
  const T smaller = real_is_larger ? z.im : z.re;
  const T square = norm(z);
  if (square > T(0.5) && square < 2) return math::log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2;
  if (is_moderate(square)) return math::log(square) / 2;
  if (larger == 0 || !math::isfinite(z.re) || !math::isfinite(z.im))
    return math::log(math::hypot(z.re, z.im));
  const T ratio = smaller / larger;
  return math::log(larger) + math::log1p(ratio * ratio) / 2;
}

}  // namespace detail

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> sqrt(const complex<T>& z) {
  const T square = norm(z);
  if (!detail::is_moderate(square)) return detail::sqrt_extreme(z.re, z.im);
  const T larger =
      detail::sqrt_of_moderate(T(0.5) * (detail::sqrt_of_moderate(square) + detail::math::fabs(z.re)));
  return detail::arrange_root(z.re, z.im, larger, detail::moderate_divisor<T>(2 * larger).divide(z.im));
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> exp(const complex<T>& z) {
  if (detail::math::fabs(z.re) < detail::limits<T>::largest_exp_argument)
    return aligned::polar(detail::math::exp(z.re), z.im);
  return detail::exp_extreme(z.re, z.im);
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> log(const complex<T>& z) {
  return {detail::log_abs(z), arg(z)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> log10(const complex<T>& z) {
  return log(z) * T(detail::constants<T>::log10_e);
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> pow(const complex<T>& z, const complex<T>& power) {
  if (power == T(0)) return T(1);
  if (z == T(0) && power.re > 0) return T(0);
  return exp(power * log(z));
}

namespace detail {

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> real_power(const complex<T>& z, T power) {
  if (z.im == 0 && z.re >= 0) return math::pow(z.re, power);
  return pow(z, complex<T>(power));
}

// By repeated squaring, so that small whole numbers stay exact.
template <class T, class Integer>
ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 inline complex<T> whole_power(const complex<T>& z,
                                                                             Integer power) {
  const complex<T> one(1);
  const auto bits = static_cast<unsigned long long>(power);
  complex<T> square = power > 0 ? z : one / z;
  complex<T> result = one;
  for (unsigned long long left = power > 0 ? bits : 0 - bits; left != 0; left /= 2) {
    if (left % 2 != 0) result *= square;
    if (left > 1) square *= square;
  }
  return result;
}

struct to_scalar_power {
  template <class T>
  ALIGNED_HOST_DEVICE static complex<T> apply(const complex<T>& z, T power) {
    return real_power(z, power);
  }
};

}  // namespace detail

template <class T, class Scalar, detail::only_if<detail::precision<detail::number_t<Scalar>>::value != 0> = 0>
ALIGNED_HOST_DEVICE inline complex<detail::scalar_sum_t<T, Scalar>> pow(const complex<T>& z, Scalar power) {
  return detail::scale<detail::to_scalar_power, detail::scalar_sum_t<T, Scalar>>(z, power);
}

// A power magnifies any error in its base, so the base is never rounded.
template <class T, class Scalar, class Result = detail::scalar_sum_t<T, Scalar>>
ALIGNED_HOST_DEVICE inline complex<Result> pow(Scalar x, const complex<T>& power) {
  using exact = detail::exact_t<Result, Scalar>;
  using narrow = detail::computing_t<Result>;
  const exact base = detail::convert_scalar<exact>(x);
  if (static_cast<narrow>(base) == base)
    return complex<Result>(pow(complex<narrow>(static_cast<narrow>(base)), complex<narrow>(power)));
  return complex<Result>(pow(complex<exact>(base), complex<exact>(power)));
}

template <class T, class Integer, detail::only_if<std::is_integral<detail::number_t<Integer>>::value> = 0>
ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 inline complex<T> pow(const complex<T>& z, Integer power) {
  return complex<T>(detail::whole_power(complex<detail::computing_t<T>>(z), +power));
}

}  // namespace aligned
