#pragma once

// Finds the fields of a plain struct, through a structured binding. One that does not fit stops with a page
// of errors, so those cases are recognised first.

#include <aligned/byte_copyable.hpp>
#include <aligned/detail/field.hpp>

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>
#include <utility>

namespace aligned::detail {

// An object whose fields have addresses in a constant expression, though it is never constructed.
template <class T>
union specimen {
  constexpr specimen() : bytes{} {}
  unsigned char bytes[sizeof(T)];
  T value;
};

template <class T>
inline constexpr specimen<T> specimen_of{};

template <class... Types>
struct located {
  const void* addresses[sizeof...(Types)];

  constexpr bool all_differ_from(const void* other) const {
    for (const void* address : addresses) {
      if (address == other) return false;
    }
    return true;
  }
};

template <class... Types>
constexpr located<Types...> locate(const Types&... members) {
  return {{static_cast<const void*>(&members)...}};
}

inline constexpr std::size_t most_fields = 64;

template <std::size_t Count>
struct binder;

// A pair of braces initialises one field, even an array, over whose elements a value would be spread.
#define ALIGNED_DETAIL_BRACES(z, n, data) \
  {                                       \
  }
#define ALIGNED_DETAIL_BINDER(z, n, data)                                                                    \
  template <>                                                                                                \
  struct binder<n> {                                                                                         \
    template <class T, class = decltype(T{BOOST_PP_ENUM_##z(n, ALIGNED_DETAIL_BRACES, ~)})>                  \
    static std::true_type fits(int);                                                                         \
    template <class T>                                                                                       \
    static std::false_type fits(long);                                                                       \
    template <class T, class = decltype(T{BOOST_PP_ENUM_##z(n, ALIGNED_DETAIL_BRACES, ~), any_member<0>{}})> \
    static std::true_type leaves_room(int);                                                                  \
    template <class T>                                                                                       \
    static std::false_type leaves_room(long);                                                                \
    template <class T>                                                                                       \
    static constexpr auto bind() {                                                                           \
      const auto& [BOOST_PP_ENUM_PARAMS_Z(z, n, member)] = specimen_of<T>.value;                             \
      return detail::locate(BOOST_PP_ENUM_PARAMS_Z(z, n, member));                                           \
    }                                                                                                        \
  };
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmissing-field-initializers"
#pragma clang diagnostic ignored "-Wmissing-braces"
#endif
BOOST_PP_REPEAT_FROM_TO(1, 65, ALIGNED_DETAIL_BINDER, ~)
#if defined(__clang__)
#pragma clang diagnostic pop
#endif
#undef ALIGNED_DETAIL_BINDER
#undef ALIGNED_DETAIL_BRACES

template <class T>
struct any_base_of {
  template <class Base, class = std::enable_if_t<std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>>>
  operator Base() const;
};

template <class T, class = void>
inline constexpr bool has_base = false;
template <class T>
inline constexpr bool has_base<T, std::void_t<decltype(T{any_base_of<T>{}})>> = true;

// Such a type's bindings are whatever its get() returns, not its fields.
template <class T, class = void>
inline constexpr bool is_tuple_like = false;
template <class T>
inline constexpr bool is_tuple_like<T, std::void_t<decltype(std::tuple_size<T>::value)>> = true;

// Binding a bit-field or a packed field gives a copy, whose address is not a constant. The comparison stays
// within the specimen: under GCC's -fsanitize=null, one between two objects is not a constant either.
template <class T, std::size_t Count, class = void>
inline constexpr bool has_addresses = false;
template <class T, std::size_t Count>
inline constexpr bool has_addresses<
    T, Count,
    std::enable_if_t<binder<Count>::template bind<T>().all_differ_from(specimen_of<T>.bytes + sizeof(T))>> =
    true;

template <class T, std::size_t Count, std::size_t Index>
inline constexpr const void* address_of_field = binder<Count>::template bind<T>().addresses[Index];

// The compiler's own offset, or sizeof(T): the field's address is compared with each byte from From on that
// some alignment would lead to. It recurses because inside a constexpr loop nvcc finds no such pair equal.
template <class T, std::size_t Count, std::size_t Index, std::size_t From>
constexpr std::size_t find_offset() {
  constexpr std::size_t size = sizeof(T);
  if constexpr (From >= size) {
    return size;
  } else if constexpr (address_of_field<T, Count, Index> ==
                       static_cast<const void*>(&specimen_of<T>.bytes[From])) {
    return From;
  } else {
    return find_offset<T, Count, Index, (From | (From - 1)) + 1 + (From == 0)>();
  }
}

template <class T, std::size_t Count, std::size_t End, class Next, class... Rest, class... Found>
constexpr auto find_offsets(located<Next, Rest...>* /*left*/, Found...) {
  using next = field<Next, find_offset<T, Count, sizeof...(Found), End>()>;
  if constexpr (next::offset == sizeof(T)) {
    return unknown_fields<obstacle::no_address>{};
  } else if constexpr (sizeof...(Rest) == 0) {
    return field_list<Found..., next>{};
  } else {
    return find_offsets<T, Count, next::offset + next::size>(static_cast<located<Rest...>*>(nullptr),
                                                             Found{}..., next{});
  }
}

template <class T, std::size_t Count>
inline constexpr bool has_room_for = decltype(binder<Count>::template fits<T>(0))::value;

// The most pairs of braces that T takes, known to be at least Low and at most High.
template <class T, std::size_t Low = 1, std::size_t High = most_fields>
constexpr std::size_t count_fields() {
  if constexpr (Low == High) {
    return Low;
  } else if constexpr (has_room_for<T, (Low + High + 1) / 2>) {
    return count_fields<T, (Low + High + 1) / 2, High>();
  } else {
    return count_fields<T, Low, (Low + High + 1) / 2 - 1>();
  }
}

template <class T, std::size_t Count>
inline constexpr bool has_more_than = decltype(binder<Count>::template leaves_room<T>(0))::value;

// A field_list, or unknown_fields.
template <class T>
constexpr auto reflect() {
  if constexpr (std::is_union_v<T>) {
    return unknown_fields<obstacle::is_union>{};
  } else if constexpr (!std::is_class_v<T>) {
    return unknown_fields<obstacle::not_a_struct>{};
  } else if constexpr (std::is_polymorphic_v<T>) {
    return unknown_fields<obstacle::virtual_members>{};
  } else if constexpr (!std::is_aggregate_v<T>) {
    return unknown_fields<obstacle::not_an_aggregate>{};
  } else if constexpr (!is_byte_copyable_v<T>) {
    return unknown_fields<obstacle::not_trivially_copyable>{};
  } else if constexpr (std::is_empty_v<T>) {
    return field_list<>{};
  } else if constexpr (is_tuple_like<T>) {
    return unknown_fields<obstacle::tuple_like>{};
  } else if constexpr (has_base<T>) {
    return unknown_fields<obstacle::base_class>{};
  } else if constexpr (!has_room_for<T, 1>) {
    return unknown_fields<obstacle::no_default_value>{};
  } else if constexpr (constexpr std::size_t count = count_fields<T>(); has_more_than<T, count>) {
    return unknown_fields<count == most_fields ? obstacle::too_many_fields : obstacle::no_default_value>{};
  } else if constexpr (!has_addresses<T, count>) {
    return unknown_fields<obstacle::no_address>{};
  } else {
    return find_offsets<T, count, 0>(static_cast<decltype(binder<count>::template bind<T>())*>(nullptr));
  }
}

}  // namespace aligned::detail
