#pragma once

#include <aligned/align.hpp>
#include <aligned/detail/bit_cast.hpp>
#include <aligned/detail/complex/math.hpp>
#include <aligned/detail/complex/part.hpp>

namespace aligned {
namespace detail {

// A real operand that takes no part in deduction, so that `z * 2` compiles.
template <class T>
using real_t = typename complex<T>::value_type;

}  // namespace detail

// Every function takes it by reference: older MSVC refuses an over-aligned value parameter (C2719).
template <class T>
struct ALIGNED_AS(detail::widest_dividing(2 * sizeof(T))) complex {
  using value_type = typename detail::part_traits<T>::part;

  T re;
  T im;

  ALIGNED_HOST_DEVICE constexpr complex(T real_part = T(), T imag_part = T())
      : re(detail::usable_here(real_part)), im(imag_part) {}

  template <class U, detail::only_if<(detail::precision<U>::value < detail::precision<T>::value)> = 0>
  ALIGNED_HOST_DEVICE constexpr complex(const complex<U>& z)
      : re(detail::convert_part<T>(z.re)), im(detail::convert_part<T>(z.im)) {}

  template <class U, detail::only_if<(detail::precision<U>::value >= detail::precision<T>::value)> = 0>
  ALIGNED_HOST_DEVICE explicit constexpr complex(const complex<U>& z)
      : re(detail::convert_part<T>(z.re)), im(detail::convert_part<T>(z.im)) {}

  // Both directions copy bytes, because device code may not call std::complex's members.
  template <class Other, detail::only_if<detail::is_foreign_complex<Other, T>::value> = 0>
  ALIGNED_HOST_DEVICE complex(const Other& z) : complex(detail::bit_cast<complex>(z)) {}

  template <class Other, detail::only_if<detail::is_foreign_complex<Other, T>::value> = 0>
  ALIGNED_HOST_DEVICE operator Other() const {
    return detail::bit_cast<Other>(*this);
  }

  // Explicit in both directions, or a function overloaded for two precisions could not be called.
  template <class Other, class U = typename detail::foreign_part<Other>::type,
            detail::only_if<!std::is_same<U, T>::value> = 0>
  ALIGNED_HOST_DEVICE explicit complex(const Other& z) : complex(complex<U>(z)) {}

  template <class Cu, detail::only_if<detail::is_cu_complex<Cu, T>::value> = 0, class = void>
  ALIGNED_HOST_DEVICE constexpr complex(const Cu& z) : re(z.x), im(z.y) {}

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
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 void real(T x) { re = x; }
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 void imag(T x) { im = x; }
  ALIGNED_HOST_DEVICE T real() const volatile { return re; }
  ALIGNED_HOST_DEVICE T imag() const volatile { return im; }
  ALIGNED_HOST_DEVICE void real(T x) volatile { re = x; }
  ALIGNED_HOST_DEVICE void imag(T x) volatile { im = x; }

#define ALIGNED_DETAIL_COMPOUND(compound, op)                                                      \
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 complex& operator compound(T x) {                 \
    return *this = *this op x;                                                                     \
  }                                                                                                \
  template <class U>                                                                               \
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 complex& operator compound(const complex<U>& z) { \
    return *this = *this op complex(z);                                                            \
  }                                                                                                \
  template <class Other, class = typename detail::foreign_part<Other>::type>                       \
  ALIGNED_HOST_DEVICE complex& operator compound(const Other& z) {                                 \
    return *this = *this op complex(z);                                                            \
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
