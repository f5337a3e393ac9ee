#pragma once

#include <aligned/detail/complex/divide.hpp>
#include <aligned/detail/complex/type.hpp>

namespace aligned {
namespace detail {

template <class T, class Re, class Im>
ALIGNED_HOST_DEVICE constexpr complex<T> from_parts(Re re, Im im) {
  return {convert_part<T>(re), convert_part<T>(im)};
}

}  // namespace detail

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator+(const complex<T>& z) {
  return z;
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<detail::sum_t<T>> operator-(const complex<T>& z) {
  return {-z.re, -z.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<detail::sum_t<T>> conj(const complex<T>& z) {
  return {z.re, -z.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr detail::squares_t<T> norm(const complex<T>& z) {
  using wide = detail::squares_t<T>;
  return detail::usable_here(static_cast<wide>(z.re) * z.re + static_cast<wide>(z.im) * z.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<detail::sum_t<T>> operator+(const complex<T>& z, const complex<T>& w) {
  return {z.re + w.re, z.im + w.im};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<detail::sum_t<T>> operator-(const complex<T>& z, const complex<T>& w) {
  return {z.re - w.re, z.im - w.im};
}

// Like Thrust and cuCmul, and unlike std::complex, it does not recover an infinity from a NaN result.
template <class T>
ALIGNED_HOST_DEVICE constexpr complex<detail::product_t<T>> operator*(const complex<T>& z,
                                                                      const complex<T>& w) {
  using wide = detail::product_t<T>;
  return {static_cast<wide>(z.re) * w.re - static_cast<wide>(z.im) * w.im,
          static_cast<wide>(z.re) * w.im + static_cast<wide>(z.im) * w.re};
}

template <class T>
ALIGNED_HOST_DEVICE constexpr complex<T> operator/(const complex<T>& z, const complex<T>& w) {
  return detail::divide_in_any_context(z.re, z.im, w.re, w.im);
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool operator==(const complex<T>& z, const complex<T>& w) {
  return z.re == w.re && z.im == w.im;
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool operator!=(const complex<T>& z, const complex<T>& w) {
  return !(z == w);
}

// z * w + addend, in four fused multiply-adds.
template <class T>
ALIGNED_HOST_DEVICE inline complex<T> fma(const complex<T>& z, const complex<T>& w,
                                          const complex<T>& addend) {
  static_assert(sizeof(detail::limits<T>) != 0, "limits refuses integers");
  return {detail::math::fma(z.re, w.re, detail::math::fma(-z.im, w.im, addend.re)),
          detail::math::fma(z.re, w.im, detail::math::fma(z.im, w.re, addend.im))};
}

}  // namespace aligned
