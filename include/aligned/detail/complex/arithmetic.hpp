#pragma once

#include <aligned/detail/complex/divide.hpp>
#include <aligned/detail/complex/type.hpp>

namespace aligned {
namespace detail {

// Arithmetic on a short gives an int.
template <class T, class Re, class Im>
ALIGNED_HOST_DEVICE constexpr complex<T> from_parts(Re re, Im im) {
  return {static_cast<T>(re), static_cast<T>(im)};
}

}  // namespace detail

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator+(const complex<T>& z) {
  return z;
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator-(const complex<T>& z) {
  return detail::from_parts<T>(-z.re, -z.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> conj(const complex<T>& z) {
  return detail::from_parts<T>(z.re, -z.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr T norm(const complex<T>& z) {
  return detail::usable_here(static_cast<T>(z.re * z.re + z.im * z.im));
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator+(const complex<T>& z, const complex<T>& w) {
  return detail::from_parts<T>(z.re + w.re, z.im + w.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator+(const complex<T>& z, detail::real_t<T> x) {
  return detail::from_parts<T>(z.re + x, z.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator+(detail::real_t<T> x, const complex<T>& z) {
  return detail::from_parts<T>(x + z.re, z.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator-(const complex<T>& z, const complex<T>& w) {
  return detail::from_parts<T>(z.re - w.re, z.im - w.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator-(const complex<T>& z, detail::real_t<T> x) {
  return detail::from_parts<T>(z.re - x, z.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator-(detail::real_t<T> x, const complex<T>& z) {
  return detail::from_parts<T>(x - z.re, -z.im);
}

// Like Thrust and cuCmul, and unlike std::complex, it does not recover an infinity from a NaN result.
template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator*(const complex<T>& z, const complex<T>& w) {
  return detail::from_parts<T>(z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator*(const complex<T>& z, detail::real_t<T> x) {
  return detail::from_parts<T>(z.re * x, z.im * x);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator*(detail::real_t<T> x, const complex<T>& z) {
  return detail::from_parts<T>(x * z.re, x * z.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator/(const complex<T>& z, const complex<T>& w) {
  return detail::divide_in_any_context(z.re, z.im, w.re, w.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator/(const complex<T>& z, detail::real_t<T> x) {
  return detail::from_parts<T>(z.re / x, z.im / x);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator/(detail::real_t<T> x, const complex<T>& z) {
  return complex<T>(x) / z;
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool operator==(const complex<T>& z, const complex<T>& w) {
  return z.re == w.re && z.im == w.im;
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool operator==(const complex<T>& z, detail::real_t<T> x) {
  return z == complex<T>(x);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool operator==(detail::real_t<T> x, const complex<T>& z) {
  return z == complex<T>(x);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool operator!=(const complex<T>& z, const complex<T>& w) {
  return !(z == w);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool operator!=(const complex<T>& z, detail::real_t<T> x) {
  return !(z == x);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool operator!=(detail::real_t<T> x, const complex<T>& z) {
  return !(z == x);
}

// z * w + addend, in four fused multiply-adds.
template <class T>
ALIGNED_HOST_DEVICE inline complex<T> fma(const complex<T>& z, const complex<T>& w,
                                          const complex<T>& addend) {
  return {detail::math::fma(z.re, w.re, detail::math::fma(-z.im, w.im, addend.re)),
          detail::math::fma(z.re, w.im, detail::math::fma(z.im, w.re, addend.im))};
}

}  // namespace aligned
