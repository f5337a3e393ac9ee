#pragma once

#include <aligned/detail/padded_struct.hpp>

#include <cstddef>
#include <type_traits>

namespace aligned::detail {

// A struct's fields are types, so that device code can use them without any compiler flag.
template <class Type, std::size_t Offset>
struct field {
  using type = std::remove_cv_t<Type>;
  static constexpr std::size_t offset = Offset;
  static constexpr std::size_t size = sizeof(Type);  // NOLINT(bugprone-sizeof-expression): may be a pointer
};

template <class... Fields>
struct field_list {};

// Why a struct's fields are not known.
enum class obstacle {
  not_a_struct,
  virtual_members,
  is_union,
  not_an_aggregate,
  not_trivially_copyable,
  tuple_like,
  base_class,
  no_default_value,
  too_many_fields,
  no_address
};

template <obstacle Why>
struct unknown_fields {};

}  // namespace aligned::detail
