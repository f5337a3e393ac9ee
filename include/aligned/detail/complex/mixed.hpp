#pragma once

// Operands that are not two of the same complex: two precisions, another library's complex or the user's, a
// volatile one, or plain numbers alone. Each overload is as general as it can be, so that one of the user's
// or of another library is preferred.

#include <aligned/detail/complex/exponential.hpp>

namespace aligned {
namespace detail {

// Two kinds of complex, of which one is ours.
template <class A, class B>
using are_mixed = std::integral_constant<bool, !std::is_same<A, B>::value &&
                                                   (is_our_complex<A>::value || is_our_complex<B>::value)>;

template <class A, class B, only_if<are_mixed<A, B>::value> = 0>
using mixed_sum_t = sum_t<typename part_of<A>::type, typename part_of<B>::type>;
template <class A, class B, only_if<are_mixed<A, B>::value> = 0>
using mixed_product_t = product_t<typename part_of<A>::type, typename part_of<B>::type>;

template <class T>
using plain_t = typename std::decay<T>::type;

template <class Z>
struct is_volatile_complex : std::false_type {};
template <class T>
struct is_volatile_complex<volatile complex<T>> : std::true_type {};

template <class A, class B>
using has_volatile_complex =
    std::integral_constant<bool, is_volatile_complex<A>::value || is_volatile_complex<B>::value>;

// An integer takes the precision of the other number. Alone it is a double, as in the standard.
template <class A, class B = A>
using floating_t = typename std::enable_if<
    is_number<A>::value && is_number<B>::value && precision<A>::value != 1 && precision<B>::value != 1,
    typename std::conditional<std::is_integral<wider_t<A, B>>::value, double, wider_t<A, B>>::type>::type;

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators
#define ALIGNED_DETAIL_MIXED_OPERATOR(Result, op, part_t)                                    \
  template <class A, class B, class T = detail::part_t<A, B>>                                \
  ALIGNED_HOST_DEVICE constexpr Result operator op(const A& a, const B& b) {                 \
    return Result(complex<detail::computing_t<T>>(a) op complex<detail::computing_t<T>>(b)); \
  }

#define ALIGNED_DETAIL_VOLATILE_OPERATOR(op)                                                  \
  template <class A, class B, detail::only_if<detail::has_volatile_complex<A, B>::value> = 0> \
  ALIGNED_HOST_DEVICE inline auto operator op(const A& a, const B& b)                         \
      ->decltype(detail::plain_t<A>(a) op detail::plain_t<B>(b)) {                            \
    return detail::plain_t<A>(a) op detail::plain_t<B>(b);                                    \
  }

#define ALIGNED_DETAIL_MIXED_ARITHMETIC(op, compound, part_t)                                 \
  ALIGNED_DETAIL_MIXED_OPERATOR(complex<T>, op, part_t)                                       \
  template <class A, class B, class T = typename detail::foreign_part<A>::type,               \
            class = detail::part_t<A, B>>                                                     \
  ALIGNED_HOST_DEVICE inline A& operator compound(A& a, const B& b) {                         \
    return a = detail::bit_cast<A>(complex<T>(a op b));                                       \
  }                                                                                           \
  ALIGNED_DETAIL_VOLATILE_OPERATOR(op)                                                        \
  template <class A, class B, detail::only_if<detail::has_volatile_complex<A, B>::value> = 0> \
  ALIGNED_HOST_DEVICE inline void operator compound(A& a, const B& b) {                       \
    a = a op b;                                                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

ALIGNED_DETAIL_MIXED_ARITHMETIC(+, +=, mixed_sum_t)
ALIGNED_DETAIL_MIXED_ARITHMETIC(-, -=, mixed_sum_t)
ALIGNED_DETAIL_MIXED_ARITHMETIC(*, *=, mixed_product_t)
ALIGNED_DETAIL_MIXED_ARITHMETIC(/, /=, mixed_sum_t)
ALIGNED_DETAIL_MIXED_OPERATOR(bool, ==, mixed_sum_t)
ALIGNED_DETAIL_MIXED_OPERATOR(bool, !=, mixed_sum_t)
#undef ALIGNED_DETAIL_MIXED_ARITHMETIC
#undef ALIGNED_DETAIL_VOLATILE_OPERATOR
#undef ALIGNED_DETAIL_MIXED_OPERATOR

template <class A, class B, class T = detail::mixed_sum_t<A, B>>
ALIGNED_HOST_DEVICE inline complex<T> pow(const A& z, const B& power) {
  return complex<T>(pow(complex<detail::computing_t<T>>(z), complex<detail::computing_t<T>>(power)));
}

// The leading pack cannot take a type, so polar<float>(1, 2.0) still means the overload with one type.
template <int&..., class A, class B, class T = detail::floating_t<A, B>,
          detail::only_if<!std::is_same<A, B>::value || std::is_integral<A>::value> = 0>
ALIGNED_HOST_DEVICE inline complex<T> polar(A magnitude, B angle) {
  return aligned::polar<T>(static_cast<T>(magnitude), static_cast<T>(angle));
}

// The empty pack makes these lose to std::'s, where a program uses both namespaces.
#define ALIGNED_DETAIL_OF_NUMBER(specifier, Result, name)                         \
  template <class Number, class... Nothing, class T = detail::floating_t<Number>, \
            detail::only_if<sizeof...(Nothing) == 0> = 0>                         \
  ALIGNED_HOST_DEVICE specifier Result name(Number x, Nothing...) {               \
    return name(complex<T>(static_cast<T>(x)));                                   \
  }
ALIGNED_DETAIL_OF_NUMBER(constexpr, T, real)
ALIGNED_DETAIL_OF_NUMBER(constexpr, T, imag)
ALIGNED_DETAIL_OF_NUMBER(constexpr, T, norm)
ALIGNED_DETAIL_OF_NUMBER(constexpr, complex<T>, conj)
ALIGNED_DETAIL_OF_NUMBER(inline, T, arg)
ALIGNED_DETAIL_OF_NUMBER(inline, complex<T>, proj)
#undef ALIGNED_DETAIL_OF_NUMBER

}  // namespace aligned
