#pragma once

// A complex and a plain number. The number is taken by value, so that a kernel can use a host's constexpr.

#include <aligned/detail/complex/arithmetic.hpp>

namespace aligned {
namespace detail {

template <class To, class Scalar>
ALIGNED_HOST_DEVICE constexpr To convert_scalar(Scalar x) {
  return convert_part<To>(static_cast<number_t<Scalar>>(x));
}

// The operations that may narrow their scalar: that costs them half a rounding, and a sum possibly all
// digits.
struct times_scalar {
  template <class T>
  ALIGNED_HOST_DEVICE static constexpr complex<T> apply(const complex<T>& z, T x) {
    return from_parts<T>(z.re * x, z.im * x);
  }
};

struct over_scalar {
  template <class T>
  ALIGNED_HOST_DEVICE static constexpr complex<T> apply(const complex<T>& z, T x) {
    return from_parts<T>(z.re / x, z.im / x);
  }
};

struct under_scalar {
  template <class T>
  ALIGNED_HOST_DEVICE static constexpr complex<T> apply(const complex<T>& z, T x) {
    return complex<T>(x) / z;
  }
};

// Not inlined, or the compiler would do the FP64 arithmetic every time and then choose.
template <class Operation, class T, class Exact>
ALIGNED_DETAIL_NOINLINE ALIGNED_HOST_DEVICE constexpr complex<T> scale_extreme(T re, T im, Exact x) {
  return complex<T>(Operation::apply(from_parts<Exact>(re, im), x));
}

template <class Operation, class T, class Exact, only_if<!std::is_same<T, Exact>::value> = 0>
ALIGNED_HOST_DEVICE constexpr complex<T> scale_in(const complex<T>& z, Exact x) {
  return is_in_range_of<T>(x) ? Operation::apply(z, static_cast<T>(x))
                              : scale_extreme<Operation>(z.re, z.im, x);
}

template <class Operation, class T>
ALIGNED_HOST_DEVICE constexpr complex<T> scale_in(const complex<T>& z, T x) {
  return Operation::apply(z, x);
}

template <class Operation, class Result, class T, class Scalar>
ALIGNED_HOST_DEVICE constexpr complex<Result> scale(const complex<T>& z, Scalar x) {
  return complex<Result>(
      scale_in<Operation>(complex<computing_t<Result>>(z), convert_scalar<exact_t<Result, Scalar>>(x)));
}

}  // namespace detail

template <class T, class Scalar, class Result = detail::scalar_sum_t<T, Scalar>>
ALIGNED_HOST_DEVICE constexpr complex<Result> operator+(const complex<T>& z, Scalar x) {
  using exact = detail::exact_t<Result, Scalar>;
  return detail::from_parts<Result>(detail::convert_part<exact>(z.re) + detail::convert_scalar<exact>(x),
                                    z.im);
}

template <class T, class Scalar, class Result = detail::scalar_sum_t<T, Scalar>>
ALIGNED_HOST_DEVICE constexpr complex<Result> operator+(Scalar x, const complex<T>& z) {
  return z + x;
}

template <class T, class Scalar, class Result = detail::scalar_sum_t<T, Scalar>>
ALIGNED_HOST_DEVICE constexpr complex<Result> operator-(const complex<T>& z, Scalar x) {
  using exact = detail::exact_t<Result, Scalar>;
  return detail::from_parts<Result>(detail::convert_part<exact>(z.re) - detail::convert_scalar<exact>(x),
                                    z.im);
}

template <class T, class Scalar, class Result = detail::scalar_sum_t<T, Scalar>>
ALIGNED_HOST_DEVICE constexpr complex<Result> operator-(Scalar x, const complex<T>& z) {
  using exact = detail::exact_t<Result, Scalar>;
  return detail::from_parts<Result>(detail::convert_scalar<exact>(x) - detail::convert_part<exact>(z.re),
                                    -detail::convert_part<detail::computing_t<Result>>(z.im));
}

template <class T, class Scalar, class Result = detail::scalar_product_t<T, Scalar>>
ALIGNED_HOST_DEVICE constexpr complex<Result> operator*(const complex<T>& z, Scalar x) {
  return detail::scale<detail::times_scalar, Result>(z, x);
}

template <class T, class Scalar, class Result = detail::scalar_product_t<T, Scalar>>
ALIGNED_HOST_DEVICE constexpr complex<Result> operator*(Scalar x, const complex<T>& z) {
  return detail::scale<detail::times_scalar, Result>(z, x);
}

template <class T, class Scalar, class Result = detail::scalar_sum_t<T, Scalar>>
ALIGNED_HOST_DEVICE constexpr complex<Result> operator/(const complex<T>& z, Scalar x) {
  return detail::scale<detail::over_scalar, Result>(z, x);
}

template <class T, class Scalar, class Result = detail::scalar_sum_t<T, Scalar>>
ALIGNED_HOST_DEVICE constexpr complex<Result> operator/(Scalar x, const complex<T>& z) {
  return detail::scale<detail::under_scalar, Result>(z, x);
}

template <class T, class Scalar,
          class Exact = detail::computing_t<detail::sum_t<T, detail::number_t<Scalar>>>>
ALIGNED_HOST_DEVICE constexpr bool operator==(const complex<T>& z, Scalar x) {
  return complex<Exact>(z) == complex<Exact>(detail::convert_scalar<Exact>(x));
}

template <class T, class Scalar, class = detail::number_t<Scalar>>
ALIGNED_HOST_DEVICE constexpr bool operator==(Scalar x, const complex<T>& z) {
  return z == x;
}

template <class T, class Scalar, class = detail::number_t<Scalar>>
ALIGNED_HOST_DEVICE constexpr bool operator!=(const complex<T>& z, Scalar x) {
  return !(z == x);
}

template <class T, class Scalar, class = detail::number_t<Scalar>>
ALIGNED_HOST_DEVICE constexpr bool operator!=(Scalar x, const complex<T>& z) {
  return !(z == x);
}

}  // namespace aligned
