#pragma once

// The types that a complex can be made of, and the complex types of other libraries.

#include <aligned/detail/standard.hpp>

struct float2;
struct double2;

namespace aligned {

template <class T>
struct complex;

namespace detail {

template <bool Condition>
using only_if = typename std::enable_if<Condition, int>::type;

// Higher for a type that holds every value of a lower one, and 0 for integers and all else.
template <class T>
struct precision : std::integral_constant<int, 0> {};
template <>
struct precision<float> : std::integral_constant<int, 2> {};
template <>
struct precision<double> : std::integral_constant<int, 3> {};
template <>
struct precision<long double> : std::integral_constant<int, 4> {};

template <class T, class U>
using wider_t = typename std::conditional<(precision<T>::value < precision<U>::value), U, T>::type;

// How a part converts to and from the built-in types. complex_half.hpp adds the 16-bit ones.
template <class T>
struct part_traits {
  static_assert(precision<T>::value != 0 || std::is_integral<T>::value,
                "aligned::complex takes float or double, an integer, or long double on the host; include "
                "<aligned/complex_half.hpp> for __half and __nv_bfloat16");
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

// cuComplex and cuDoubleComplex.
template <class Other, class T>
struct is_cu_complex : std::false_type {};
template <>
struct is_cu_complex<float2, float> : std::true_type {};
template <>
struct is_cu_complex<double2, double> : std::true_type {};

template <class Z>
struct is_our_complex : std::false_type {};
template <class T>
struct is_our_complex<complex<T>> : std::true_type {};

// The part of another library's complex. Any other type has none.
template <class Other, class = void>
struct foreign_part {};
template <template <class> class Other, class T>
struct foreign_part<Other<T>, typename std::enable_if<precision<T>::value != 0>::type>
    : std::enable_if<is_foreign_complex<Other<T>, T>::value, T> {};

// The same, for ours too.
template <class Z>
struct part_of : foreign_part<Z> {};
template <class T>
struct part_of<complex<T>> {
  using type = T;
};

}  // namespace detail
}  // namespace aligned
