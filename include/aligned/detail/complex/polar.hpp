#pragma once

#include <aligned/detail/complex/scalar.hpp>

namespace aligned {

template <class T>
ALIGNED_HOST_DEVICE inline T abs(const complex<T>& z) {
  static_assert(sizeof(detail::limits<T>) != 0, "limits refuses integers");
  const T square = norm(z);
  return detail::is_moderate(square) ? detail::sqrt_of_moderate(square) : detail::math::hypot(z.re, z.im);
}

template <class T>
ALIGNED_HOST_DEVICE inline T arg(const complex<T>& z) {
  static_assert(sizeof(detail::limits<T>) != 0, "limits refuses integers");
  return detail::math::atan2(z.im, z.re);
}

template <class T>
ALIGNED_HOST_DEVICE inline complex<T> proj(const complex<T>& z) {
  if (!detail::math::isinf(z.re) && !detail::math::isinf(z.im)) return z;
  return {detail::infinity<T>(), detail::math::copysign(T(0), z.im)};
}

template <class T, detail::only_if<!std::is_integral<T>::value> = 0>
ALIGNED_HOST_DEVICE inline complex<T> polar(T magnitude, T angle = T()) {
  const detail::sine_cosine<T> unit = detail::sin_cos(angle);
  return {magnitude * unit.cos, magnitude * unit.sin};
}

}  // namespace aligned
