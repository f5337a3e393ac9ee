#pragma once

// A T inside a larger struct that does not derive from it. Where the names of T's fields are known, the
// struct has fields of those names in their places. Everything else of T is reached through ->.

#include <aligned/align.hpp>
#include <aligned/detail/bit_cast.hpp>
#include <aligned/detail/number.hpp>

namespace aligned {
namespace detail {

// Specialised by ALIGNED_FIELDS.
template <class T>
struct listed_fields {};

// The compiler quotes this name in its error about a member that the struct lacks.
template <class T>
struct use_arrow_or_add_ALIGNED_FIELDS {
  use_arrow_or_add_ALIGNED_FIELDS() = default;
  ALIGNED_HOST_DEVICE constexpr explicit use_arrow_or_add_ALIGNED_FIELDS(const T& value)
      : aligned_value(value) {}
  T aligned_value;
};

struct plain_access {
  template <class Field>
  using reference = Field;
};

template <class T, class = void>
struct listed_names {};

template <class T>
struct listed_names<T, typename std::enable_if<listed_fields<T>::has_plain_layout>::type> {
  using fields = typename listed_fields<T>::template aligned_members<plain_access>;
  ALIGNED_HOST_DEVICE static fields copy(const T& value) { return bit_cast<fields>(value); }
};

// Three fields that fill T need no list. The size is tested first, since offsetof warns about some larger
// types. NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define ALIGNED_DETAIL_THREE_NAMES(names, otherwise, a, b, c)                                                \
  template <class T, class = int, class = int>                                                               \
  struct names : otherwise<T> {};                                                                            \
  template <class T>                                                                                         \
  struct names<                                                                                              \
      T,                                                                                                     \
      only_if<std::is_same<decltype(T::a), decltype(T::b)>::value &&                                         \
              std::is_same<decltype(T::a), decltype(T::c)>::value && sizeof(T) == 3 * sizeof(T::a)>,         \
      only_if<ALIGNED_DETAIL_OFFSET_OF(T, a) == 0 && ALIGNED_DETAIL_OFFSET_OF(T, b) == sizeof(T::a)>> {      \
    struct ALIGNED_DETAIL_MAY_ALIAS fields {                                                                 \
      decltype(T::a) a, b, c;                                                                                \
    };                                                                                                       \
    ALIGNED_HOST_DEVICE static constexpr fields copy(const T& value) { return {value.a, value.b, value.c}; } \
  };
// NOLINTEND(bugprone-macro-parentheses)
ALIGNED_DETAIL_THREE_NAMES(colour_names, listed_names, r, g, b)
ALIGNED_DETAIL_THREE_NAMES(known_names, colour_names, x, y, z)
#undef ALIGNED_DETAIL_THREE_NAMES

template <class T, bool HasTrivialDefault = __is_trivially_constructible(T)>
struct named_fields : known_names<T>::fields {
  named_fields() = default;
  ALIGNED_HOST_DEVICE constexpr explicit named_fields(const T& value)
      : known_names<T>::fields(known_names<T>::copy(value)) {}
};

template <class T>
struct named_fields<T, false> : named_fields<T, true> {
  using named_fields<T, true>::named_fields;
  ALIGNED_HOST_DEVICE constexpr named_fields() : named_fields<T, true>(T()) {}
};

template <class T, class = void>
struct padded_storage {
  using type = use_arrow_or_add_ALIGNED_FIELDS<T>;
};

template <class T>
struct padded_storage<T,
                      typename std::enable_if<std::is_trivially_copyable<T>::value &&
                                              sizeof(typename known_names<T>::fields) == sizeof(T)>::type> {
  using type = named_fields<T>;
};

template <class T>
struct padded_struct : padded_storage<T>::type {
  padded_struct() = default;
  ALIGNED_HOST_DEVICE constexpr explicit padded_struct(const T& value) : padded_storage<T>::type(value) {}

  template <class First, class... Rest, class = only_if<__is_constructible(T, First, Rest...)>,
            only_if<sizeof...(Rest) != 0 || !std::is_class<First>::value> = 0>
  ALIGNED_HOST_DEVICE constexpr padded_struct(First first, Rest... rest) : padded_struct(T(first, rest...)) {}

  ALIGNED_HOST_DEVICE T* operator->() { return reinterpret_cast<T*>(this); }
  ALIGNED_HOST_DEVICE const T* operator->() const { return reinterpret_cast<const T*>(this); }

  // A variable converts to a reference, and a temporary to a copy, so that no reference outlives it: `const
  // volatile&` binds no temporary. GCC needs the first two to be templates, and nvcc then needs the last.
  template <class = void>
  ALIGNED_HOST_DEVICE operator T&() & {
    return *operator->();
  }
  template <class = void>
  ALIGNED_HOST_DEVICE operator const T&() const volatile& {
    return *const_cast<const padded_struct*>(this)->operator->();
  }
  ALIGNED_HOST_DEVICE operator T() const&& { return *operator->(); }
  ALIGNED_HOST_DEVICE explicit operator T() const volatile& {
    return *const_cast<const padded_struct*>(this)->operator->();
  }
};

template <class T, std::size_t Alignment>
using aligned_base_t = typename std::conditional<sizeof(T) % Alignment == 0, T, padded_struct<T>>::type;

}  // namespace detail
}  // namespace aligned
