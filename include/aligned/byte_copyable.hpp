#pragma once

// Which types may be moved as raw bytes: more than the trivially copyable ones.

#include <aligned/detail/standard.hpp>

// ALIGNED_BYTE_COPYABLE(Eigen::Matrix<float, 3, 1>);
// At global scope, before the type's first use here. It is your word that copying the bytes copies the value.
#define ALIGNED_BYTE_COPYABLE(...)                                                                      \
  template <>                                                                                           \
  struct aligned::detail::declared_byte_copyable<__VA_ARGS__> : std::true_type {                        \
    static_assert(std::is_trivially_destructible_v<__VA_ARGS__>,                                        \
                  #__VA_ARGS__ " has a destructor, which a copy of its bytes would run a second time"); \
  }

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's names
struct __half2;
struct __nv_bfloat162;
// NOLINTEND(bugprone-reserved-identifier)

namespace aligned {
namespace detail {

// CUDA gives these two a copy constructor, which only copies their bits.
template <class T>
inline constexpr bool is_half_pair = std::is_same_v<T, __half2> || std::is_same_v<T, __nv_bfloat162>;

template <class T>
struct declared_byte_copyable : std::integral_constant<bool, is_half_pair<T>> {};

template <class T>
ALIGNED_HOST_DEVICE constexpr bool find_byte_copyable();

}  // namespace detail

// True for a trivially copyable type, __half2, __nv_bfloat162, a type named in ALIGNED_BYTE_COPYABLE, and a
// plain struct of such types.
template <class T>
inline constexpr bool is_byte_copyable_v = detail::find_byte_copyable<std::remove_const_t<T>>();

namespace detail {

template <std::size_t>
struct any_member {
  template <class Member>
  ALIGNED_HOST_DEVICE operator Member() const;
};

// With GCC and nvcc, the deleted conversion keeps a refused member from being filled piece by piece instead.
template <std::size_t>
struct byte_copyable_member {
  template <class Member, std::enable_if_t<is_byte_copyable_v<Member>, int> = 0>
  ALIGNED_HOST_DEVICE operator Member() const;
  template <class Member, std::enable_if_t<!is_byte_copyable_v<Member>, int> = 0>
  ALIGNED_HOST_DEVICE operator Member() const = delete;
};

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmissing-field-initializers"
#pragma clang diagnostic ignored "-Wmissing-braces"
#endif
template <class T, template <std::size_t> class Member, class Indices, class = void>
inline constexpr bool takes_members = false;
template <class T, template <std::size_t> class Member, std::size_t... Index>
inline constexpr bool
    takes_members<T, Member, std::index_sequence<Index...>, std::void_t<decltype(T{Member<Index>{}...})>> =
        true;

// Clang does fill it piece by piece, which uses up initialisers, so that T has room for one more.
template <class T, class Indices, class = void>
inline constexpr bool takes_one_more = false;
template <class T, std::size_t... Index>
inline constexpr bool
    takes_one_more<T, std::index_sequence<Index...>,
                   std::void_t<decltype(T{byte_copyable_member<Index>{}..., any_member<0>{}})>> = true;
#if defined(__clang__)
#pragma clang diagnostic pop
#endif

// The most initialisers that T takes, known to be at least Low and at most High. It doubles, then halves.
template <class T, std::size_t Low, std::size_t High>
ALIGNED_HOST_DEVICE constexpr std::size_t count_members() {
  constexpr std::size_t middle = (Low + High + 1) / 2;
  constexpr std::size_t tried = 2 * Low + 1 < middle ? 2 * Low + 1 : middle;
  if constexpr (Low == High) {
    return Low;
  } else if constexpr (takes_members<T, any_member, std::make_index_sequence<tried>>) {
    return count_members<T, tried, High>();
  } else {
    return count_members<T, Low, tried - 1>();
  }
}

// A plain struct has no constructor of its own, so it copies as its members do.
template <class T>
ALIGNED_HOST_DEVICE constexpr bool find_byte_copyable() {
  if constexpr (std::is_trivially_copyable_v<T> || declared_byte_copyable<T>::value) {
    return true;
  } else if constexpr (std::is_aggregate_v<T> && std::is_trivially_destructible_v<T>) {
    constexpr std::size_t count = count_members<T, 0, 8 * sizeof(T)>();
    using each = std::make_index_sequence<count>;
    return count != 0 && takes_members<T, byte_copyable_member, each> && !takes_one_more<T, each>;
  } else {
    return false;
  }
}

template <class T>
ALIGNED_HOST_DEVICE constexpr bool require_byte_copyable() {
  constexpr bool has_destructor = !std::is_trivially_destructible_v<T>;
  static_assert(
      !has_destructor,
      "aligned: this type is moved as raw bytes, but it or a member has a destructor, as std::string "
      "does. Keep that member in an array of its own");
  static_assert(
      has_destructor || is_byte_copyable_v<T>,
      "aligned: this type is moved as raw bytes, so it must be trivially copyable. If a copy of its "
      "bytes is a copy of its value, say so at global scope: ALIGNED_BYTE_COPYABLE(Type);");
  return true;
}

}  // namespace detail
}  // namespace aligned
