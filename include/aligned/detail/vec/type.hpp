#pragma once

#include <aligned/align.hpp>
#include <aligned/detail/number.hpp>

namespace aligned {

template <class T, std::size_t Size>
struct vec {
  static_assert(Size >= 2 && Size <= 4, "aligned::vec has 2, 3 or 4 components");
};

namespace detail {

// A 16-bit type goes by way of float or double: it has no conversion to or from long double.
template <class To, class From>
ALIGNED_HOST_DEVICE constexpr To component_cast(From x) {
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else if constexpr (precision<To>::value == 1 && precision<From>::value > precision<double>::value) {
    return static_cast<To>(static_cast<double>(x));
  } else {
    return static_cast<To>(static_cast<computing_t<From>>(x));
  }
}

template <class To, class From, std::size_t Size>
ALIGNED_HOST_DEVICE constexpr vec<To, Size> convert_components(const vec<From, Size>& from) {
  vec<To, Size> to{};
  for (std::size_t i = 0; i < Size; ++i) to[i] = component_cast<To>(from[i]);
  return to;
}

}  // namespace detail

// Conversion functions, because a constructor would rule out vec2<float>{x, y}.
#define ALIGNED_DETAIL_CONVERSIONS(size)                                         \
  template <class U, detail::only_if<detail::is_promotion_of<T, U>::value> = 0>  \
  ALIGNED_HOST_DEVICE constexpr operator vec<U, size>() const {                  \
    return detail::convert_components<U>(*this);                                 \
  }                                                                              \
  template <class U, detail::only_if<!detail::is_promotion_of<T, U>::value> = 0> \
  ALIGNED_HOST_DEVICE explicit constexpr operator vec<U, size>() const {         \
    return detail::convert_components<U>(*this);                                 \
  }

// Components are chosen by comparison: an array indexed at run time would leave the registers.
template <class T>
struct ALIGNED_AS(detail::narrowest_covering(2 * sizeof(T))) ALIGNED_DETAIL_MAY_ALIAS vec<T, 2> {
  using value_type = T;
  T x, y;

  ALIGNED_HOST_DEVICE constexpr T& operator[](std::size_t i) { return i == 0 ? x : y; }
  ALIGNED_HOST_DEVICE constexpr T operator[](std::size_t i) const { return i == 0 ? x : y; }
  ALIGNED_DETAIL_CONVERSIONS(2)
};

// The padding is a member, because the compiler would store three members in two pieces.
template <class T>
struct ALIGNED_AS(detail::narrowest_covering(4 * sizeof(T))) ALIGNED_DETAIL_MAY_ALIAS vec<T, 3> {
  using value_type = T;
  T x, y, z, padding;

  vec() = default;
  ALIGNED_HOST_DEVICE constexpr vec(T first, T second, T third) : x(first), y(second), z(third), padding() {}

  ALIGNED_HOST_DEVICE constexpr T& operator[](std::size_t i) { return i == 0 ? x : i == 1 ? y : z; }
  ALIGNED_HOST_DEVICE constexpr T operator[](std::size_t i) const { return i == 0 ? x : i == 1 ? y : z; }
  ALIGNED_DETAIL_CONVERSIONS(3)

  // For structured bindings, which skip the padding.
  template <std::size_t Index>
  ALIGNED_HOST_DEVICE constexpr T& get() {
    return (*this)[Index];
  }
  template <std::size_t Index>
  ALIGNED_HOST_DEVICE constexpr const T& get() const {
    return Index == 0 ? x : Index == 1 ? y : z;
  }
};

template <class T>
struct ALIGNED_AS(detail::narrowest_covering(4 * sizeof(T))) ALIGNED_DETAIL_MAY_ALIAS vec<T, 4> {
  using value_type = T;
  T x, y, z, w;

  ALIGNED_HOST_DEVICE constexpr T& operator[](std::size_t i) {
    return i == 0 ? x : i == 1 ? y : i == 2 ? z : w;
  }
  ALIGNED_HOST_DEVICE constexpr T operator[](std::size_t i) const {
    return i == 0 ? x : i == 1 ? y : i == 2 ? z : w;
  }
  ALIGNED_DETAIL_CONVERSIONS(4)
};
#undef ALIGNED_DETAIL_CONVERSIONS

template <class T>
using vec2 = vec<T, 2>;
template <class T>
using vec3 = vec<T, 3>;
template <class T>
using vec4 = vec<T, 4>;

}  // namespace aligned

// NVRTC has no std::tuple_size, and those who declare one for it disagree on its parameters.
#if !defined(__CUDACC_RTC__)
// NOLINTBEGIN(bugprone-std-namespace-modification): these two are meant to be specialised
template <class T>
struct std::tuple_size<aligned::vec<T, 3>> : std::integral_constant<std::size_t, 3> {};

template <std::size_t Index, class T>
struct std::tuple_element<Index, aligned::vec<T, 3>> {
  using type = T;
};
// NOLINTEND(bugprone-std-namespace-modification)
#endif
