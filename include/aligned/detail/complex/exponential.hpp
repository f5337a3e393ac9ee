#pragma once

#include <aligned/detail/complex/polar.hpp>

namespace aligned {
namespace detail {

// Adding |x| to |z| never cancels; the root's other part follows from 2 * re * im = y.
template <class T>
ALIGNED_HOST_DEVICE inline complex<T> arrange_root(T x, T y, T larger, T smaller) {
  return x >= 0 ? complex<T>(larger, smaller) : complex<T>(std::fabs(smaller), std::copysign(larger, y));
}

template <class T>
ALIGNED_DETAIL_NOINLINE ALIGNED_HOST_DEVICE complex<T> sqrt_extreme(T x, T y) {
  if (std::isinf(y)) return {infinity<T>(), y};
  if (x == 0 && y == 0) return {0, y};
  // Scaling by a square keeps the sum finite, and gives subnormals their full precision.
  const T root_of_scale = std::fabs(x) + std::fabs(y) > 1 ? T(0.5) : 1 / limits<T>::epsilon;
  const T scale = root_of_scale * root_of_scale;
  const T larger = std::sqrt((std::hypot(x * scale, y * scale) + std::fabs(x * scale)) / 2) / root_of_scale;
  return arrange_root(x, y, larger, y / (2 * larger));
}

template <class T>
ALIGNED_DETAIL_NOINLINE ALIGNED_HOST_DEVICE complex<T> exp_extreme(T x, T y) {
  if (std::isinf(x) && !std::isfinite(y)) return x < 0 ? complex<T>(0, 0) : complex<T>(x, y - y);
  const sine_cosine<T> unit = sin_cos(y);
  return {times_exp(unit.cos, x), times_exp(unit.sin, x)};
}

template <class T>
ALIGNED_HOST_DEVICE inline T log_abs(const complex<T>& z) {
  const bool real_is_larger = std::fabs(z.re) > std::fabs(z.im);
  const T larger = std::fabs(real_is_larger ? z.re : z.im);
  const T smaller = real_is_larger ? z.im : z.re;
  const T square = norm(z);
  if (square > T(0.5) && square < 2) return std::log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2;
  if (is_moderate(square)) return std::log(square) / 2;
  if (larger == 0 || !std::isfinite(z.re) || !std::isfinite(z.im)) return std::log(std::hypot(z.re, z.im));
  const T ratio = smaller / larger;
  return std::log(larger) + std::log1p(ratio * ratio) / 2;
}

}  // namespace detail

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> sqrt(const complex<T>& z) {
  const T square = norm(z);
  if (!detail::is_moderate(square)) return detail::sqrt_extreme(z.re, z.im);
  const T larger = detail::sqrt_of_moderate(T(0.5) * (detail::sqrt_of_moderate(square) + std::fabs(z.re)));
  return detail::arrange_root(z.re, z.im, larger, detail::moderate_divisor<T>(2 * larger).divide(z.im));
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> exp(const complex<T>& z) {
  if (std::fabs(z.re) < detail::limits<T>::largest_exp_argument) return aligned::polar(std::exp(z.re), z.im);
  return detail::exp_extreme(z.re, z.im);
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> log(const complex<T>& z) {
  return {detail::log_abs(z), arg(z)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> log10(const complex<T>& z) {
  return log(z) * static_cast<T>(detail::log10_e);
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> pow(const complex<T>& z, const complex<T>& power) {
  if (power == T(0)) return T(1);
  if (z == T(0) && power.re > 0) return T(0);
  return exp(power * log(z));
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> pow(const complex<T>& z, detail::real_t<T> power) {
  if (z.im == 0 && z.re >= 0) return std::pow(z.re, power);
  return pow(z, complex<T>(power));
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> pow(detail::real_t<T> x, const complex<T>& power) {
  return pow(complex<T>(x), power);
}

// By repeated squaring, so that small whole numbers stay exact.
template <class T, class Integer, detail::only_if<std::is_integral<Integer>::value> = 0>
ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 inline complex<T> pow(const complex<T>& z, Integer power) {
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

}  // namespace aligned
