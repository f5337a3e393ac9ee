#pragma once

#include <aligned/align.hpp>
#include <aligned/detail/bit_cast.hpp>
#include <aligned/detail/complex/part.hpp>
#include <aligned/detail/math.hpp>

namespace aligned {

// Every function takes it by reference: older MSVC refuses an over-aligned value parameter (C2719).
template <class T>
struct ALIGNED_AS(detail::widest_dividing(2 * sizeof(T))) ALIGNED_DETAIL_MAY_ALIAS complex {
  using value_type = typename detail::part_traits<T>::part;

  // x and y are for code that was written for float2. NVRTC has no std::tuple_size, and without it a union
  // would rule out structured bindings.
#if defined(__CUDACC_RTC__)
  T re;
  T im;
#else
  union {
    T re;
    T x;
  };
  union {
    T im;
    T y;
  };
#endif

  ALIGNED_HOST_DEVICE constexpr complex(T real_part = T(), T imag_part = T())
      : re(detail::usable_here(real_part)), im(imag_part) {}

  template <class U, detail::only_if<detail::converts_implicitly<U, T>::value> = 0>
  ALIGNED_HOST_DEVICE constexpr complex(const complex<U>& z)
      : re(detail::convert_part<T>(z.re)), im(detail::convert_part<T>(z.im)) {}

  template <class U, detail::only_if<!detail::converts_implicitly<U, T>::value> = 0>
  ALIGNED_HOST_DEVICE explicit constexpr complex(const complex<U>& z)
      : re(detail::convert_part<T>(z.re)), im(detail::convert_part<T>(z.im)) {}

  // Both directions copy bytes, because device code may not call std::complex's members.
  template <class Other, detail::only_if<detail::has_complex_interface<Other, T>::value &&
                                         !detail::is_complex_struct<Other, T>::value> = 0>
  ALIGNED_HOST_DEVICE complex(const Other& z) : complex(detail::bit_cast<complex>(z)) {}

  template <class Other, detail::only_if<detail::is_foreign_complex<Other, T>::value> = 0>
  ALIGNED_HOST_DEVICE operator Other() const {
    return detail::bit_cast<Other>(complex(re, im));
  }

  // Explicit in both directions, or a function overloaded for two precisions could not be called.
  template <class Other, class U = typename detail::foreign_part<Other>::type,
            detail::only_if<!std::is_same<U, T>::value> = 0>
  ALIGNED_HOST_DEVICE explicit complex(const Other& z) : complex(complex<U>(z)) {}

  template <class Struct, detail::only_if<detail::is_complex_struct<Struct, T>::value> = 0, class = void>
  ALIGNED_HOST_DEVICE constexpr complex(const Struct& z)
      : re(detail::complex_struct<Struct>::real(z)), im(detail::complex_struct<Struct>::imag(z)) {}

  template <class U>
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 complex& operator=(const complex<U>& z) {
    *this = complex(z);
    return *this;
  }

  template <class Other, class = typename detail::foreign_part<Other>::type>
  ALIGNED_HOST_DEVICE complex& operator=(const Other& z) {
    *this = complex(z);
    return *this;
  }

  // These are templates so that the type stays trivially copyable. The assignments return nothing: compilers
  // warn about a volatile reference that is not read.
  template <class Z, detail::only_if<std::is_same<Z, complex>::value> = 0>
  ALIGNED_HOST_DEVICE complex(const volatile Z& z) : re(z.re), im(z.im) {}

  template <class = void>
  ALIGNED_HOST_DEVICE void operator=(const complex& z) volatile {
    re = z.re;
    im = z.im;
  }

  template <class = void>
  ALIGNED_HOST_DEVICE void operator=(const volatile complex& z) volatile {
    re = z.re;
    im = z.im;
  }

  ALIGNED_HOST_DEVICE constexpr T real() const { return re; }
  ALIGNED_HOST_DEVICE constexpr T imag() const { return im; }
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 void real(T part) { re = part; }
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 void imag(T part) { im = part; }
  ALIGNED_HOST_DEVICE T real() const volatile { return re; }
  ALIGNED_HOST_DEVICE T imag() const volatile { return im; }
  ALIGNED_HOST_DEVICE void real(T part) volatile { re = part; }
  ALIGNED_HOST_DEVICE void imag(T part) volatile { im = part; }

#if !defined(__CUDACC_RTC__)
  // For structured bindings.
  template <std::size_t Index>
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 T& get() & {
    return Index == 0 ? re : im;
  }
  template <std::size_t Index>
  ALIGNED_HOST_DEVICE constexpr const T& get() const& {
    return Index == 0 ? re : im;
  }
  template <std::size_t Index>
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 T&& get() && {
    return static_cast<T&&>(Index == 0 ? re : im);
  }
#endif

  // Each computes as its operator does, and only then goes back to T.
#define ALIGNED_DETAIL_COMPOUND(compound, op)                                                      \
  template <class Scalar, class = detail::number_t<Scalar>>                                        \
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 complex& operator compound(Scalar scalar) {       \
    return *this = *this op scalar;                                                                \
  }                                                                                                \
  template <class U>                                                                               \
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 complex& operator compound(const complex<U>& z) { \
    return *this = *this op z;                                                                     \
  }                                                                                                \
  template <class Other, class = typename detail::foreign_part<Other>::type>                       \
  ALIGNED_HOST_DEVICE complex& operator compound(const Other& z) {                                 \
    return *this = *this op z;                                                                     \
  }
  ALIGNED_DETAIL_COMPOUND(+=, +)
  ALIGNED_DETAIL_COMPOUND(-=, -)
  ALIGNED_DETAIL_COMPOUND(*=, *)
  ALIGNED_DETAIL_COMPOUND(/=, /)
#undef ALIGNED_DETAIL_COMPOUND
};

template <class T>
ALIGNED_HOST_DEVICE constexpr T real(const complex<T>& z) {
  return z.re;
}

template <class T>
ALIGNED_HOST_DEVICE constexpr T imag(const complex<T>& z) {
  return z.im;
}

}  // namespace aligned

#if !defined(__CUDACC_RTC__)
// NOLINTBEGIN(bugprone-std-namespace-modification): these two are meant to be specialised
namespace std {
template <class T>
struct tuple_size<aligned::complex<T>> : integral_constant<size_t, 2> {};

template <size_t Index, class T>
struct tuple_element<Index, aligned::complex<T>> {
  using type = T;
};
}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
#endif
