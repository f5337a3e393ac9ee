#pragma once

// Small vectors that move in one access, or in two for four doubles.

#include <aligned/align.hpp>

#if !defined(__CUDACC_RTC__)
#include <cmath>
#endif

namespace aligned {

template <class T, std::size_t N>
struct vec {
  static_assert(N >= 2 && N <= 4, "aligned::vec has 2, 3 or 4 components");
};

// Components are chosen by comparison: an array indexed at run time would leave the registers.
template <class T>
struct ALIGNED_AS(detail::narrowest_covering(2 * sizeof(T))) vec<T, 2> {
  using value_type = T;
  T x, y;

  ALIGNED_HOST_DEVICE constexpr T& operator[](std::size_t i) { return i == 0 ? x : y; }
  ALIGNED_HOST_DEVICE constexpr T operator[](std::size_t i) const { return i == 0 ? x : y; }
};

// The padding is a member, because the compiler would store three members in two pieces.
template <class T>
struct ALIGNED_AS(detail::narrowest_covering(4 * sizeof(T))) vec<T, 3> {
  using value_type = T;
  T x, y, z, padding;

  vec() = default;
  ALIGNED_HOST_DEVICE constexpr vec(T first, T second, T third) : x(first), y(second), z(third), padding() {}

  ALIGNED_HOST_DEVICE constexpr T& operator[](std::size_t i) { return i == 0 ? x : i == 1 ? y : z; }
  ALIGNED_HOST_DEVICE constexpr T operator[](std::size_t i) const { return i == 0 ? x : i == 1 ? y : z; }

  // For structured bindings, which skip the padding.
  template <std::size_t I>
  ALIGNED_HOST_DEVICE constexpr T& get() {
    return (*this)[I];
  }
  template <std::size_t I>
  ALIGNED_HOST_DEVICE constexpr const T& get() const {
    return I == 0 ? x : I == 1 ? y : z;
  }
};

template <class T>
struct ALIGNED_AS(detail::narrowest_covering(4 * sizeof(T))) vec<T, 4> {
  using value_type = T;
  T x, y, z, w;

  ALIGNED_HOST_DEVICE constexpr T& operator[](std::size_t i) {
    return i == 0 ? x : i == 1 ? y : i == 2 ? z : w;
  }
  ALIGNED_HOST_DEVICE constexpr T operator[](std::size_t i) const {
    return i == 0 ? x : i == 1 ? y : i == 2 ? z : w;
  }
};

template <class T>
using vec2 = vec<T, 2>;
template <class T>
using vec3 = vec<T, 3>;
template <class T>
using vec4 = vec<T, 4>;

// Component by component, with a vector or a scalar on the right.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators
#define ALIGNED_DETAIL_VEC_OPERATOR(op, compound)                                               \
  template <class T, std::size_t N>                                                             \
  ALIGNED_HOST_DEVICE constexpr vec<T, N> operator op(const vec<T, N>& a, const vec<T, N>& b) { \
    vec<T, N> result{};                                                                         \
    for (std::size_t i = 0; i < N; ++i) result[i] = static_cast<T>(a[i] op b[i]);               \
    return result;                                                                              \
  }                                                                                             \
  template <class T, std::size_t N>                                                             \
  ALIGNED_HOST_DEVICE constexpr vec<T, N> operator op(const vec<T, N>& a,                       \
                                                      typename vec<T, N>::value_type b) {       \
    vec<T, N> result{};                                                                         \
    for (std::size_t i = 0; i < N; ++i) result[i] = static_cast<T>(a[i] op b);                  \
    return result;                                                                              \
  }                                                                                             \
  template <class T, std::size_t N, class Right>                                                \
  ALIGNED_HOST_DEVICE constexpr vec<T, N>& operator compound(vec<T, N>& a, const Right& b) {    \
    return a = a op b;                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)
ALIGNED_DETAIL_VEC_OPERATOR(+, +=)
ALIGNED_DETAIL_VEC_OPERATOR(-, -=)
ALIGNED_DETAIL_VEC_OPERATOR(*, *=)
ALIGNED_DETAIL_VEC_OPERATOR(/, /=)
#undef ALIGNED_DETAIL_VEC_OPERATOR

template <class T, std::size_t N>
ALIGNED_HOST_DEVICE constexpr vec<T, N> operator*(typename vec<T, N>::value_type scale, const vec<T, N>& a) {
  return a * scale;
}

template <class T, std::size_t N>
ALIGNED_HOST_DEVICE constexpr vec<T, N> operator-(const vec<T, N>& a) {
  return a * static_cast<T>(-1);
}

template <class T, std::size_t N>
ALIGNED_HOST_DEVICE constexpr bool operator==(const vec<T, N>& a, const vec<T, N>& b) {
  for (std::size_t i = 0; i < N; ++i) {
    if (a[i] != b[i]) return false;
  }
  return true;
}

template <class T, std::size_t N>
ALIGNED_HOST_DEVICE constexpr bool operator!=(const vec<T, N>& a, const vec<T, N>& b) {
  return !(a == b);
}

template <class T, std::size_t N>
ALIGNED_HOST_DEVICE constexpr T dot(const vec<T, N>& a, const vec<T, N>& b) {
  T sum = a.x * b.x;
  for (std::size_t i = 1; i < N; ++i) sum += a[i] * b[i];
  return sum;
}

template <class T, std::size_t N>
ALIGNED_HOST_DEVICE inline T length(const vec<T, N>& a) {
  return std::sqrt(dot(a, a));
}

template <class T>
ALIGNED_HOST_DEVICE constexpr vec3<T> cross(const vec3<T>& a, const vec3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

}  // namespace aligned

// NVRTC has no std::tuple_size, and those who declare one for it disagree on its parameters.
#if !defined(__CUDACC_RTC__)
// NOLINTBEGIN(bugprone-std-namespace-modification): these two are meant to be specialised
template <class T>
struct std::tuple_size<aligned::vec<T, 3>> : std::integral_constant<std::size_t, 3> {};

template <std::size_t I, class T>
struct std::tuple_element<I, aligned::vec<T, 3>> {
  using type = T;
};
// NOLINTEND(bugprone-std-namespace-modification)
#endif
