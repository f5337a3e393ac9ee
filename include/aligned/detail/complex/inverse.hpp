#pragma once

// The inverse trigonometric and hyperbolic functions. Kahan's forms through sqrt(1 - z) and sqrt(1 + z) do
// not cancel, and carry the sign of a zero onto the right side of each branch cut.

#include <aligned/detail/complex/exponential.hpp>
#include <aligned/detail/complex/trigonometric.hpp>

namespace aligned {
namespace detail {

template <class T>
ALIGNED_HOST_DEVICE inline bool dwarfs_one(const complex<T>& z) {
  return std::fabs(z.re) > 1 / limits<T>::epsilon || std::fabs(z.im) > 1 / limits<T>::epsilon;
}

// The imaginary part of asin(z) when z dwarfs one.
template <class T>
ALIGNED_HOST_DEVICE inline T signed_log_of_double(const complex<T>& z) {
  return std::copysign(log_abs(z) + static_cast<T>(ln_2), z.im);
}

}  // namespace detail

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> asin(const complex<T>& z) {
  if (detail::dwarfs_one(z)) return {std::atan2(z.re, std::fabs(z.im)), detail::signed_log_of_double(z)};
  if (z.re == 0) return {z.re, std::asinh(z.im)};
  const complex<T> below = sqrt(T(1) - z);
  const complex<T> above = sqrt(T(1) + z);
  return {std::atan2(z.re, below.re * above.re - below.im * above.im),
          std::asinh(below.re * above.im - below.im * above.re)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> acos(const complex<T>& z) {
  if (detail::dwarfs_one(z)) return {std::atan2(std::fabs(z.im), z.re), -detail::signed_log_of_double(z)};
  if (z.re == 0) return {static_cast<T>(detail::half_pi), -std::asinh(z.im)};
  const complex<T> below = sqrt(T(1) - z);
  const complex<T> above = sqrt(T(1) + z);
  return {2 * std::atan2(below.re, above.re), std::asinh(above.re * below.im - above.im * below.re)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> atanh(const complex<T>& z) {
  const T x = std::fabs(z.re);
  const T y = std::fabs(z.im);
  complex<T> result;
  if (detail::dwarfs_one(z)) {
    const bool angle_is_known = !std::isnan(y) && (!std::isnan(x) || std::isinf(y));
    result = {(T(1) / z).re, angle_is_known ? static_cast<T>(detail::half_pi) : detail::not_a_number<T>()};
  } else {
    const T distance_squared = (1 - x) * (1 - x) + y * y;
    const bool square_may_underflow = x == 1 && y < detail::limits<T>::epsilon;
    result = {square_may_underflow ? (static_cast<T>(detail::ln_2) - std::log(y)) / 2
                                   : std::log1p(4 * x / distance_squared) / 4,
              std::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
  }
  return {x == 0 ? z.re : std::copysign(result.re, z.re), std::copysign(result.im, z.im)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> asinh(const complex<T>& z) {
  return detail::times_i(asin(detail::over_i(z)));
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> acosh(const complex<T>& z) {
  const complex<T> angle = acos(z);
  return {std::fabs(angle.im), std::copysign(angle.re, z.im)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> atan(const complex<T>& z) {
  return detail::over_i(atanh(detail::times_i(z)));
}

}  // namespace aligned
