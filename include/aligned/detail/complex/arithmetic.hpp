#pragma once

#include <aligned/detail/complex/divide.hpp>
#include <aligned/detail/complex/type.hpp>

namespace aligned {

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator+(const complex<T>& z) {
  return z;
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator-(const complex<T>& z) {
  return {-z.re, -z.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> conj(const complex<T>& z) {
  return {z.re, -z.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr T norm(const complex<T>& z) {
  return z.re * z.re + z.im * z.im;
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator+(const complex<T>& z, const complex<T>& w) {
  return {z.re + w.re, z.im + w.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator+(const complex<T>& z, detail::real_t<T> x) {
  return {z.re + x, z.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator+(detail::real_t<T> x, const complex<T>& z) {
  return {x + z.re, z.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator-(const complex<T>& z, const complex<T>& w) {
  return {z.re - w.re, z.im - w.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator-(const complex<T>& z, detail::real_t<T> x) {
  return {z.re - x, z.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator-(detail::real_t<T> x, const complex<T>& z) {
  return {x - z.re, -z.im};
}

// Like Thrust and cuCmul, and unlike std::complex, it does not recover an infinity from a NaN result.
template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator*(const complex<T>& z, const complex<T>& w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator*(const complex<T>& z, detail::real_t<T> x) {
  return {z.re * x, z.im * x};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator*(detail::real_t<T> x, const complex<T>& z) {
  return {x * z.re, x * z.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator/(const complex<T>& z, const complex<T>& w) {
  return detail::divide_in_any_context(z.re, z.im, w.re, w.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator/(const complex<T>& z, detail::real_t<T> x) {
  return {z.re / x, z.im / x};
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
  return {std::fma(z.re, w.re, std::fma(-z.im, w.im, addend.re)),
          std::fma(z.re, w.im, std::fma(z.im, w.re, addend.im))};
}

}  // namespace aligned
