#pragma once

// The parts of a complex, and the complex types of other libraries and of the user.

#include <aligned/detail/number.hpp>

struct float2;
struct double2;

namespace aligned {

template <class T>
struct complex;

namespace detail {

template <class To, class From>
ALIGNED_HOST_DEVICE constexpr To convert_part(From x) {
  return part_traits<To>::narrow(part_traits<From>::widen(x));
}

template <class From, class To>
using converts_implicitly = std::integral_constant<bool, (precision<From>::value < precision<To>::value) ||
                                                             is_promotion_of<From, To>::value>;

// Recognises std::, cuda::std:: and thrust::complex<T> by their interface, so that none need be included.
template <class Other, class T, class = void>
struct has_complex_interface : std::false_type {};

template <template <class> class Other, class T>
struct has_complex_interface<Other<T>, T,
                             decltype(void(std::declval<const Other<T>&>().real()),
                                      void(std::declval<const Other<T>&>().imag()))>
    : std::integral_constant<bool, sizeof(Other<T>) == 2 * sizeof(T) &&
                                       !std::is_same<Other<T>, complex<T>>::value> {};

// A complex that is a plain struct of two fields. ALIGNED_COMPLEX_STRUCT adds the user's.
template <class Struct>
struct complex_struct {};

// The accessors are templates because CUDA's header need not have been included.
template <class T>
struct parts_x_and_y {
  using part = T;
  template <class Struct>
  ALIGNED_HOST_DEVICE static constexpr T real(const Struct& z) {
    return z.x;
  }
  template <class Struct>
  ALIGNED_HOST_DEVICE static constexpr T imag(const Struct& z) {
    return z.y;
  }
};

// These are cuComplex and cuDoubleComplex too.
template <>
struct complex_struct<float2> : parts_x_and_y<float> {};
template <>
struct complex_struct<double2> : parts_x_and_y<double> {};

template <class Other, class T, class = void>
struct is_complex_struct : std::false_type {};
template <class Other>
struct is_complex_struct<Other, typename complex_struct<Other>::part> : std::true_type {};

template <class Other, class T>
using is_foreign_complex = std::integral_constant<bool, is_complex_struct<Other, T>::value ||
                                                            has_complex_interface<Other, T>::value>;

template <class Z>
struct is_our_complex : std::false_type {};
template <class T>
struct is_our_complex<complex<T>> : std::true_type {};

template <class Other, class = void>
struct interface_part {};
template <template <class> class Other, class T>
struct interface_part<Other<T>, typename std::enable_if<precision<T>::value != 0>::type>
    : std::enable_if<has_complex_interface<Other<T>, T>::value, T> {};

// The part of a complex that is not ours. Any other type has none.
template <class Other, class = void>
struct foreign_part : interface_part<Other> {};
template <class Other>
struct foreign_part<Other, typename std::enable_if<sizeof(typename complex_struct<Other>::part) != 0>::type> {
  using type = typename complex_struct<Other>::part;
};

// The same, for ours too.
template <class Z>
struct part_of : foreign_part<Z> {};
template <class T>
struct part_of<complex<T>> {
  using type = T;
};

}  // namespace detail
}  // namespace aligned
