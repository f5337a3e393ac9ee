#pragma once

#include <aligned/align.hpp>
#include <aligned/detail/bit_cast.hpp>

#include <type_traits>
#include <utility>

namespace aligned {

template <class T>
struct complex;

namespace detail {

// How a part converts to and from the built-in types. complex_half.hpp adds the 16-bit ones.
template <class T>
struct part_traits {
  static_assert(std::is_same<T, float>::value || std::is_same<T, double>::value,
                "aligned::complex takes float or double; include <aligned/complex_half.hpp> for __half and "
                "__nv_bfloat16. long double means different things on host and device");
  using part = T;
  ALIGNED_HOST_DEVICE static constexpr T widen(T x) { return x; }
  template <class U>
  ALIGNED_HOST_DEVICE static constexpr T narrow(U x) {
    return static_cast<T>(x);
  }
};

template <class To, class From>
ALIGNED_HOST_DEVICE constexpr To convert_part(From x) {
  return part_traits<To>::narrow(part_traits<From>::widen(x));
}

// Recognises std::, cuda::std:: and thrust::complex<T> by their interface, so that none need be included.
template <class Other, class T, class = void>
struct is_foreign_complex : std::false_type {};

template <template <class> class Other, class T>
struct is_foreign_complex<Other<T>, T,
                          decltype(void(std::declval<const Other<T>&>().real()),
                                   void(std::declval<const Other<T>&>().imag()))>
    : std::integral_constant<bool, sizeof(Other<T>) == 2 * sizeof(T) &&
                                       !std::is_same<Other<T>, complex<T>>::value> {};

template <bool Condition>
using only_if = typename std::enable_if<Condition, int>::type;

// A real operand that takes no part in deduction, so that `z * 2` compiles.
template <class T>
using real_t = typename complex<T>::value_type;

}  // namespace detail

// Every function takes it by reference: older MSVC refuses an over-aligned value parameter (C2719).
template <class T>
struct ALIGNED_AS(2 * sizeof(T)) complex {
  using value_type = typename detail::part_traits<T>::part;

  T re;
  T im;

  ALIGNED_HOST_DEVICE constexpr complex(T real_part = T(), T imag_part = T())
      : re(real_part), im(imag_part) {}

  template <class U, detail::only_if<(sizeof(U) < sizeof(T))> = 0>
  ALIGNED_HOST_DEVICE constexpr complex(const complex<U>& z)
      : re(detail::convert_part<T>(z.re)), im(detail::convert_part<T>(z.im)) {}

  template <class U, detail::only_if<(sizeof(U) >= sizeof(T))> = 0>
  ALIGNED_HOST_DEVICE explicit constexpr complex(const complex<U>& z)
      : re(detail::convert_part<T>(z.re)), im(detail::convert_part<T>(z.im)) {}

  // Both directions copy bytes, because device code may not call std::complex's members.
  template <class Other, detail::only_if<detail::is_foreign_complex<Other, T>::value> = 0>
  ALIGNED_HOST_DEVICE complex(const Other& z) : complex(detail::bit_cast<complex>(z)) {}

  template <class Other, detail::only_if<detail::is_foreign_complex<Other, T>::value> = 0>
  ALIGNED_HOST_DEVICE operator Other() const {
    return detail::bit_cast<Other>(*this);
  }

  template <class U>
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 complex& operator=(const complex<U>& z) {
    *this = complex(z);
    return *this;
  }

  ALIGNED_HOST_DEVICE constexpr T real() const { return re; }
  ALIGNED_HOST_DEVICE constexpr T imag() const { return im; }
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 void real(T x) { re = x; }
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 void imag(T x) { im = x; }

#define ALIGNED_DETAIL_COMPOUND(compound, op)                                                      \
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 complex& operator compound(T x) {                 \
    return *this = *this op x;                                                                     \
  }                                                                                                \
  template <class U>                                                                               \
  ALIGNED_HOST_DEVICE ALIGNED_DETAIL_CONSTEXPR14 complex& operator compound(const complex<U>& z) { \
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
