#pragma once

#include <aligned/detail/complex/scalar.hpp>

namespace aligned {
namespace detail {

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> times_i(const complex<T>& z) {
  return {-z.im, z.re};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> over_i(const complex<T>& z) {
  return {z.im, -z.re};
}

// factor * cosh(x) and factor * sinh(x). A zero on either side wins over an infinity or a NaN.
template <class T>
ALIGNED_HOST_DEVICE inline T times_cosh(T factor, T x) {
  if (math::fabs(x) < limits<T>::largest_exp_argument) return factor * math::cosh(x);
  return math::fabs(factor) > limits<T>::epsilon ? times_exp(factor / 2, math::fabs(x))
                                                 : times_exp(factor, math::fabs(x)) / 2;
}

template <class T>
ALIGNED_HOST_DEVICE inline T times_sinh(T factor, T x) {
  if (x == 0 && math::isnan(factor)) return x;
  if (math::fabs(x) < limits<T>::largest_exp_argument) return factor * math::sinh(x);
  return times_cosh(x < 0 ? -factor : factor, x);
}

}  // namespace detail

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> sinh(const complex<T>& z) {
  if (detail::math::isinf(z.re) && !detail::math::isfinite(z.im)) return {z.re, detail::not_a_number<T>()};
  const detail::sine_cosine<T> unit = detail::sin_cos(z.im);
  return {detail::times_sinh(unit.cos, z.re), detail::times_cosh(unit.sin, z.re)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> cosh(const complex<T>& z) {
  if (detail::math::isinf(z.re) && !detail::math::isfinite(z.im))
    return {detail::math::fabs(z.re), detail::not_a_number<T>()};
  const detail::sine_cosine<T> unit = detail::sin_cos(z.im);
  return {detail::times_cosh(unit.cos, z.re), detail::times_sinh(unit.sin, z.re)};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> tanh(const complex<T>& z) {
  const T x = z.re;
  if (z.im == 0) return {detail::math::tanh(x), z.im};
  if (detail::math::isinf(x) && !detail::math::isfinite(z.im))
    return {detail::math::copysign(T(1), x), detail::math::copysign(T(0), z.im)};
  const detail::sine_cosine<T> unit = detail::sin_cos(z.im);
  // From here on the real part rounds to 1, and further out sinh(x)^2 overflows.
  if (detail::math::fabs(x) > (sizeof(T) > 8 ? 40 : 20) && detail::math::isfinite(z.im)) {
    return {detail::math::copysign(T(1), x),
            4 * unit.sin * unit.cos * detail::math::exp(-2 * detail::math::fabs(x))};
  }
  const T sinh_x = detail::math::sinh(x);
  const T divisor = sinh_x * sinh_x + unit.cos * unit.cos;
  return {x == 0 ? x : sinh_x * detail::math::cosh(x) / divisor, unit.sin * unit.cos / divisor};
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> sin(const complex<T>& z) {
  return detail::over_i(sinh(detail::times_i(z)));
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> cos(const complex<T>& z) {
  return cosh(detail::times_i(z));
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> tan(const complex<T>& z) {
  return detail::over_i(tanh(detail::times_i(z)));
}

}  // namespace aligned
