#pragma once

// Which type the arithmetic of two numbers has, for complex and vec alike. No operand is narrowed on the way
// to it.

#include <aligned/detail/standard.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's names
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier)

namespace aligned {
namespace detail {

template <bool Condition>
using only_if = typename std::enable_if<Condition, int>::type;

template <bool Condition, class Then, class Else>
using either_t = typename std::conditional<Condition, Then, Else>::type;

// Higher for a type that holds every value of a lower one, and 0 for integers and all else.
template <class T>
struct precision : std::integral_constant<int, 0> {};
template <>
struct precision<__half> : std::integral_constant<int, 1> {};
template <>
struct precision<__nv_bfloat16> : std::integral_constant<int, 1> {};
template <>
struct precision<float> : std::integral_constant<int, 2> {};
template <>
struct precision<double> : std::integral_constant<int, 3> {};
template <>
struct precision<long double> : std::integral_constant<int, 4> {};

template <class T>
using is_number = std::integral_constant<bool, precision<T>::value != 0 || std::is_integral<T>::value>;

// Neither of the 16-bit types holds the other.
template <class A, class B>
using wider_t = either_t<precision<A>::value == 1 && precision<B>::value == 1 && !std::is_same<A, B>::value,
                         float, either_t<(precision<A>::value < precision<B>::value), B, A>>;

// The 16-bit types compute in float, and round once.
template <class T>
using computing_t = either_t<precision<T>::value == 1, float, T>;

// The number that an operand stands for: an enumerator or a thrust::device_reference is one too.
template <class Scalar, bool IsNumber = is_number<Scalar>::value, class = void>
struct number_in {};
template <class Scalar>
struct number_in<Scalar, true> {
  using type = Scalar;
};
template <class Scalar>
struct number_in<Scalar, false,
                 typename std::enable_if<is_number<decltype(+std::declval<Scalar&>())>::value>::type> {
  using type = decltype(+std::declval<Scalar&>());
};

template <class Scalar>
using number_t = typename number_in<Scalar>::type;

// How a number converts to and from the built-in types. complex_half.hpp adds the 16-bit ones.
template <class T>
struct part_traits {
  static_assert(std::is_floating_point<T>::value || std::is_integral<T>::value,
                "aligned::complex takes float or double, an integer, or long double on the host; include "
                "<aligned/complex_half.hpp> for __half and __nv_bfloat16");
  using part = T;
  ALIGNED_HOST_DEVICE static constexpr T widen(T x) { return x; }
  template <class U>
  ALIGNED_HOST_DEVICE static constexpr T narrow(U x) {
    return static_cast<T>(x);
  }
};

template <class T>
struct is_signed_integer : std::integral_constant<bool, (static_cast<T>(-1) < static_cast<T>(1))> {};

template <class A, class B, bool AreIntegers = std::is_integral<A>::value && std::is_integral<B>::value>
struct arithmetic_of {
  // A 16-bit type holds few integers.
  using sum = either_t<std::is_integral<A>::value || std::is_integral<B>::value, computing_t<wider_t<A, B>>,
                       wider_t<A, B>>;
  using product = sum;
  using sum_with_scalar = either_t<precision<A>::value != 0, A, computing_t<B>>;
  using product_with_scalar = sum_with_scalar;
};

// C++'s own rules, with two exceptions. A signed part never becomes unsigned, or z / v.size() would lose its
// sign. And two products of 16-bit samples can add up to 2^31, so they get 64 bits.
template <class A, class B>
struct arithmetic_of<A, B, true> {
  using usual = decltype(A() + B());
  template <class T>
  using widened_by_samples = either_t<(sizeof(A) == 2 || sizeof(B) == 2) && sizeof(T) < 8, long long, T>;
  template <class Part>
  using keeping_sign_of =
      either_t<is_signed_integer<Part>::value && !is_signed_integer<usual>::value, long long, usual>;

  using sum = either_t<is_signed_integer<A>::value, keeping_sign_of<A>, keeping_sign_of<B>>;
  using product = widened_by_samples<sum>;
  using sum_with_scalar = keeping_sign_of<A>;
  using product_with_scalar = widened_by_samples<sum_with_scalar>;
};

// The parts of a result, where both operands have parts. A sum's type is also that of a difference or a
// quotient.
template <class A, class B = A>
using sum_t = typename arithmetic_of<A, B>::sum;
template <class A, class B = A>
using product_t = typename arithmetic_of<A, B>::product;

// The same where one operand is a scalar, which leaves floating-point parts their precision.
template <class Part, class Scalar>
using scalar_sum_t = typename arithmetic_of<Part, number_t<Scalar>>::sum_with_scalar;
template <class Part, class Scalar>
using scalar_product_t = typename arithmetic_of<Part, number_t<Scalar>>::product_with_scalar;

// A norm or a dot product needs twice the range of its parts.
template <class T>
using squares_t = either_t<std::is_integral<T>::value && (sizeof(T) > 1 && sizeof(T) < 8),
                           either_t<std::is_same<T, unsigned>::value, unsigned long long, long long>,
                           either_t<std::is_integral<T>::value && sizeof(T) == 1, int, computing_t<T>>>;

// An integer result goes back into its operands' parts without a cast, as in `short sum = a + b`.
template <class From, class To>
using is_promotion_of =
    std::integral_constant<bool, std::is_integral<To>::value && !std::is_same<From, To>::value &&
                                     std::is_integral<From>::value && sizeof(From) >= sizeof(int) &&
                                     sizeof(From) >= sizeof(To)>;

// What holds a Result's parts and a Scalar alike.
template <class Result, class Scalar>
using exact_t = wider_t<computing_t<Result>, computing_t<number_t<Scalar>>>;

// Whether a factor or a divisor loses no more than its last bits in the type Narrow. A constant needs no test
// at run time, and any other needs no FP64 arithmetic.
ALIGNED_HOST_DEVICE constexpr bool is_normal_magnitude(float x) {
  return x >= 1.17549435e-38F && x <= 3.40282346e+38F;
}

ALIGNED_HOST_DEVICE constexpr bool is_normal_magnitude(double x) {
  return x >= 2.2250738585072014e-308 && x <= 1.7976931348623157e+308;
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool is_normal(T x) {
  return is_normal_magnitude(x < 0 ? -x : x);
}

template <class Narrow, class Wide, only_if<std::is_same<Narrow, Wide>::value> = 0>
ALIGNED_HOST_DEVICE constexpr bool is_in_range_of(Wide) {
  return true;
}

template <class Narrow, class Wide, only_if<!std::is_same<Narrow, Wide>::value> = 0>
ALIGNED_HOST_DEVICE constexpr bool is_in_range_of(Wide x) {
  return is_normal(static_cast<Narrow>(x)) || x == 0;
}

}  // namespace detail
}  // namespace aligned
