#pragma once

// The inverse trigonometric and hyperbolic functions. Kahan's forms through sqrt(1 - z) and sqrt(1 + z) do
// not cancel, and carry the sign of a zero onto the right side of each branch cut.

#include <aligned/detail/complex/exponential.hpp>
#include <aligned/detail/complex/trigonometric.hpp>

namespace aligned {
namespace detail {

template <class T>
ALIGNED_HOST_DEVICE inline bool dwarfs_one(const complex<T>& z) {
  return math::fabs(z.re) > 1 / limits<T>::epsilon || math::fabs(z.im) > 1 / limits<T>::epsilon;
}

// The imaginary part of asin(z) when z dwarfs one.
template <class T>
ALIGNED_HOST_DEVICE inline T signed_log_of_double(const complex<T>& z) {
  return math::copysign(log_abs(z) + T(constants<T>::ln_2), z.im);
}

}  // namespace detail

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> asin(const complex<T>& z) {
  if (detail::dwarfs_one(z))
    return {detail::math::atan2(z.re, detail::math::fabs(z.im)), detail::signed_log_of_double(z)};
  if (z.re == 0) return {z.re, detail::math::asinh(z.im)};
  const complex<T> below = sqrt(T(1) - z);
  const complex<T> above = sqrt(T(1) + z);
  return {detail::math::atan2(z.re, below.re * above.re - below.im * above.im),
          detail::math::asinh(below.re * above.im - below.im * above.re)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> acos(const complex<T>& z) {
  if (detail::dwarfs_one(z))
    return {detail::math::atan2(detail::math::fabs(z.im), z.re), -detail::signed_log_of_double(z)};
  if (z.re == 0) return {T(detail::constants<T>::half_pi), -detail::math::asinh(z.im)};
  const complex<T> below = sqrt(T(1) - z);
  const complex<T> above = sqrt(T(1) + z);
  return {2 * detail::math::atan2(below.re, above.re),
          detail::math::asinh(above.re * below.im - above.im * below.re)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> atanh(const complex<T>& z) {
  const T x = detail::math::fabs(z.re);
  const T y = detail::math::fabs(z.im);
  complex<T> result;
  if (detail::dwarfs_one(z)) {
    const bool angle_is_known =
        !detail::math::isnan(y) && (!detail::math::isnan(x) || detail::math::isinf(y));
    result = {(T(1) / z).re, angle_is_known ? T(detail::constants<T>::half_pi) : detail::not_a_number<T>()};
  } else {
    const T distance_squared = (1 - x) * (1 - x) + y * y;
    const bool square_may_underflow = x == 1 && y < detail::limits<T>::epsilon;
    result = {square_may_underflow ? (T(detail::constants<T>::ln_2) - detail::math::log(y)) / 2
                                   : detail::math::log1p(4 * x / distance_squared) / 4,
              detail::math::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
  }
  return {x == 0 ? z.re : detail::math::copysign(result.re, z.re), detail::math::copysign(result.im, z.im)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> asinh(const complex<T>& z) {
  return detail::times_i(asin(detail::over_i(z)));
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> acosh(const complex<T>& z) {
  const complex<T> angle = acos(z);
  return {detail::math::fabs(angle.im), detail::math::copysign(angle.re, z.im)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> atan(const complex<T>& z) {
  return detail::over_i(atanh(detail::times_i(z)));
}

}  // namespace aligned
