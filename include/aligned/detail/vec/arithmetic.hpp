#pragma once

#include <aligned/detail/math.hpp>
#include <aligned/detail/vec/type.hpp>

namespace aligned {
namespace detail {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define ALIGNED_DETAIL_OPERATION(name, op, narrows)                                 \
  struct name {                                                                     \
    static constexpr bool may_narrow_scalar = narrows;                              \
    template <class A, class B>                                                     \
    ALIGNED_HOST_DEVICE static constexpr auto apply(A a, B b) -> decltype(a op b) { \
      return a op b;                                                                \
    }                                                                               \
  };
// NOLINTEND(bugprone-macro-parentheses)
// Narrowing its scalar costs a product half a rounding, and a sum possibly all its digits.
ALIGNED_DETAIL_OPERATION(adding, +, false)
ALIGNED_DETAIL_OPERATION(subtracting, -, false)
ALIGNED_DETAIL_OPERATION(multiplying, *, true)
ALIGNED_DETAIL_OPERATION(dividing, /, true)
#undef ALIGNED_DETAIL_OPERATION

template <class T, class U>
using if_combinable = only_if<std::is_same_v<T, U> || (is_number<T>::value && is_number<U>::value)>;

// Two components of one 16-bit type have the GPU's own arithmetic.
template <class Result, class T, class U>
using combining_t = either_t<std::is_same_v<T, U>, Result, computing_t<Result>>;

template <class Operation, class Result, class Exact, class T, std::size_t Size>
ALIGNED_HOST_DEVICE constexpr vec<Result, Size> apply_scalar(const vec<T, Size>& a, Exact x) {
  vec<Result, Size> result{};
  for (std::size_t i = 0; i < Size; ++i)
    result[i] = component_cast<Result>(Operation::apply(component_cast<Exact>(a[i]), x));
  return result;
}

// Not inlined, or the compiler would do the FP64 arithmetic every time and then choose.
template <class Operation, class Result, class Exact, class T>
ALIGNED_DETAIL_NOINLINE ALIGNED_HOST_DEVICE constexpr Result apply_extreme(T a, Exact x) {
  return component_cast<Result>(Operation::apply(component_cast<Exact>(a), x));
}

template <class Operation, class Result, class T, std::size_t Size, class Scalar>
ALIGNED_HOST_DEVICE constexpr vec<Result, Size> with_scalar(const vec<T, Size>& a, Scalar scalar) {
  if constexpr (std::is_same_v<T, Scalar>) {
    return apply_scalar<Operation, Result>(a, static_cast<Result>(scalar));
  } else {
    using exact = exact_t<Result, Scalar>;
    using narrow = computing_t<Result>;
    const auto x = component_cast<exact>(static_cast<number_t<Scalar>>(scalar));
    if constexpr (Operation::may_narrow_scalar && !std::is_same_v<exact, narrow>) {
      if (is_in_range_of<narrow>(x)) return apply_scalar<Operation, Result>(a, static_cast<narrow>(x));
      vec<Result, Size> result{};
      for (std::size_t i = 0; i < Size; ++i) result[i] = apply_extreme<Operation, Result>(a[i], x);
      return result;
    } else {
      return apply_scalar<Operation, Result>(a, x);
    }
  }
}

// A component of class type, such as a complex, gets the scalar as it is if it can take that.
template <class Operation, class T, class Scalar, class = void>
inline constexpr bool takes_scalar = false;
template <class Operation, class T, class Scalar>
inline constexpr bool takes_scalar<
    Operation, T, Scalar,
    std::void_t<decltype(static_cast<T>(Operation::apply(std::declval<T>(), std::declval<Scalar>())))>> =
    true;

template <class Operation, class T, std::size_t Size, class Scalar>
ALIGNED_HOST_DEVICE constexpr vec<T, Size> objects_with_scalar(const vec<T, Size>& a, const Scalar& scalar) {
  const either_t<takes_scalar<Operation, T, Scalar>, Scalar, T> x = scalar;
  vec<T, Size> result{};
  for (std::size_t i = 0; i < Size; ++i) result[i] = static_cast<T>(Operation::apply(a[i], x));
  return result;
}

template <class T, class Scalar>
using if_object_scalar =
    only_if<!is_number<T>::value && (std::is_same_v<T, Scalar> || is_number<Scalar>::value)>;

}  // namespace detail

// Component by component, with a vector or a scalar on the right.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators
#define ALIGNED_DETAIL_VEC_OPERATOR(op, compound, operation, result_t, scalar_result_t)                \
  template <class T, class U, std::size_t Size, detail::if_combinable<T, U> = 0>                       \
  ALIGNED_HOST_DEVICE constexpr vec<detail::result_t<T, U>, Size> operator op(const vec<T, Size>& a,   \
                                                                              const vec<U, Size>& b) { \
    using part = detail::result_t<T, U>;                                                               \
    using wide = detail::combining_t<part, T, U>;                                                      \
    vec<part, Size> result{};                                                                          \
    for (std::size_t i = 0; i < Size; ++i)                                                             \
      result[i] =                                                                                      \
          static_cast<part>(detail::component_cast<wide>(a[i]) op detail::component_cast<wide>(b[i])); \
    return result;                                                                                     \
  }                                                                                                    \
  template <class T, std::size_t Size, class Scalar, detail::only_if<detail::is_number<T>::value> = 0, \
            class Result = detail::scalar_result_t<T, Scalar>>                                         \
  ALIGNED_HOST_DEVICE constexpr vec<Result, Size> operator op(const vec<T, Size>& a, Scalar b) {       \
    return detail::with_scalar<detail::operation, Result>(a, b);                                       \
  }                                                                                                    \
  template <class T, std::size_t Size, class Scalar, detail::if_object_scalar<T, Scalar> = 0>          \
  ALIGNED_HOST_DEVICE constexpr vec<T, Size> operator op(const vec<T, Size>& a, const Scalar& b) {     \
    return detail::objects_with_scalar<detail::operation>(a, b);                                       \
  }                                                                                                    \
  template <class T, std::size_t Size, class Right>                                                    \
  ALIGNED_HOST_DEVICE constexpr vec<T, Size>& operator compound(vec<T, Size>& a, const Right& b) {     \
    return a = detail::convert_components<T>(a op b);                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)
ALIGNED_DETAIL_VEC_OPERATOR(+, +=, adding, sum_t, scalar_sum_t)
ALIGNED_DETAIL_VEC_OPERATOR(-, -=, subtracting, sum_t, scalar_sum_t)
ALIGNED_DETAIL_VEC_OPERATOR(*, *=, multiplying, product_t, scalar_product_t)
ALIGNED_DETAIL_VEC_OPERATOR(/, /=, dividing, sum_t, scalar_sum_t)
#undef ALIGNED_DETAIL_VEC_OPERATOR

template <class T, std::size_t Size, class Scalar, detail::only_if<detail::is_number<T>::value> = 0,
          class Result = detail::scalar_product_t<T, Scalar>>
ALIGNED_HOST_DEVICE constexpr vec<Result, Size> operator*(Scalar scale, const vec<T, Size>& a) {
  return a * scale;
}

template <class T, std::size_t Size, class Scalar, detail::if_object_scalar<T, Scalar> = 0>
ALIGNED_HOST_DEVICE constexpr vec<T, Size> operator*(const Scalar& scale, const vec<T, Size>& a) {
  return a * scale;
}

template <class T, std::size_t Size>
ALIGNED_HOST_DEVICE constexpr vec<detail::sum_t<T>, Size> operator-(const vec<T, Size>& a) {
  using part = detail::sum_t<T>;
  return detail::convert_components<part>(a) * static_cast<part>(-1);
}

template <class T, class U, std::size_t Size, detail::if_combinable<T, U> = 0>
ALIGNED_HOST_DEVICE constexpr bool operator==(const vec<T, Size>& a, const vec<U, Size>& b) {
  using wide = detail::combining_t<detail::sum_t<T, U>, T, U>;
  for (std::size_t i = 0; i < Size; ++i) {
    if (detail::component_cast<wide>(a[i]) != detail::component_cast<wide>(b[i])) return false;
  }
  return true;
}

template <class T, class U, std::size_t Size, detail::if_combinable<T, U> = 0>
ALIGNED_HOST_DEVICE constexpr bool operator!=(const vec<T, Size>& a, const vec<U, Size>& b) {
  return !(a == b);
}

// The defaults let the second operand be a list in braces.
template <class T, std::size_t Size, class U = T, detail::if_combinable<T, U> = 0>
ALIGNED_HOST_DEVICE constexpr auto dot(const vec<T, Size>& a, const vec<U, Size>& b) {
  using wide = detail::squares_t<detail::either_t<std::is_same_v<T, U>, T, detail::sum_t<T, U>>>;
  auto sum = static_cast<wide>(detail::component_cast<wide>(a.x) * detail::component_cast<wide>(b.x));
  for (std::size_t i = 1; i < Size; ++i)
    sum += detail::component_cast<wide>(a[i]) * detail::component_cast<wide>(b[i]);
  return sum;
}

template <class T, std::size_t Size>
ALIGNED_HOST_DEVICE inline auto length(const vec<T, Size>& a) {
  using result = detail::either_t<std::is_integral<T>::value, double, T>;
  const auto wide = detail::convert_components<detail::computing_t<result>>(a);
  return static_cast<result>(detail::math::sqrt(dot(wide, wide)));
}

template <class T, class U = T, detail::if_combinable<T, U> = 0>
ALIGNED_HOST_DEVICE constexpr vec3<detail::product_t<T, U>> cross(const vec3<T>& a, const vec3<U>& b) {
  using part = detail::product_t<T, U>;
  const auto p = detail::convert_components<detail::computing_t<part>>(a);
  const auto q = detail::convert_components<detail::computing_t<part>>(b);
  return {static_cast<part>(p.y * q.z - p.z * q.y), static_cast<part>(p.z * q.x - p.x * q.z),
          static_cast<part>(p.x * q.y - p.y * q.x)};
}

}  // namespace aligned
