#pragma once

// A struct's fields, for layout.hpp and soa.hpp: found by the compiler, or listed with ALIGNED_FIELDS.

#include <aligned/detail/field_cover.hpp>
#include <aligned/detail/reflect.hpp>

#include <array>
#include <boost/preprocessor/punctuation/remove_parens.hpp>
#include <boost/preprocessor/seq/enum.hpp>
#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/seq/transform.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

// ALIGNED_FIELDS(Body, position, mass);
// At global scope, naming every field in the order of declaration. Inherited fields come first. A type with a
// comma goes in parentheses: ALIGNED_FIELDS((Pair<int, float>), first, second);
#define ALIGNED_FIELDS(Type, ...)                                                                      \
  template <>                                                                                          \
  struct aligned::detail::listed_fields<::BOOST_PP_REMOVE_PARENS(Type)> {                              \
    using aligned_self = ::BOOST_PP_REMOVE_PARENS(Type);                                               \
    ALIGNED_DETAIL_ALLOW_OFFSETOF                                                                      \
    using type = field_list<ALIGNED_DETAIL_EACH(ALIGNED_DETAIL_FIELD, __VA_ARGS__)>;                   \
    ALIGNED_DETAIL_RESTORE_WARNINGS                                                                    \
    static constexpr const char* names[] = {ALIGNED_DETAIL_EACH(ALIGNED_DETAIL_NAME, __VA_ARGS__)};    \
    template <class AlignedAccess>                                                                     \
    struct ALIGNED_DETAIL_MAY_ALIAS aligned_members {                                                  \
      BOOST_PP_SEQ_FOR_EACH(ALIGNED_DETAIL_MEMBER, ~, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))           \
    };                                                                                                 \
    static constexpr bool has_plain_layout = lie_plainly(type{});                                      \
    static constexpr cover covered = cover_of<aligned_self>(type{});                                   \
    static_assert(is_in_order(type{}),                                                                 \
                  "ALIGNED_FIELDS(" #Type ") must name each field once, in the order of declaration"); \
    static_assert(!is_in_order(type{}) || covered != cover::partial,                                   \
                  "ALIGNED_FIELDS(" #Type ") leaves out a field: name every one");                     \
  }

#define ALIGNED_DETAIL_EACH(macro, ...) \
  BOOST_PP_SEQ_ENUM(BOOST_PP_SEQ_TRANSFORM(macro, ~, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)))
#define ALIGNED_DETAIL_FIELD(s, data, name) \
  typename field_at<offsetof(aligned_self, name)>::template of<decltype(aligned_self::name)>
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member
#define ALIGNED_DETAIL_MEMBER(r, data, name) \
  typename AlignedAccess::template reference<decltype(aligned_self::name)> name;
// NOLINTEND(bugprone-macro-parentheses)
#define ALIGNED_DETAIL_NAME(s, data, name) BOOST_PP_STRINGIZE(name)

// offsetof is right for inherited fields too, short of virtual bases, but compilers warn about it.
#if defined(ALIGNED_DETAIL_NVCC) && defined(__GNUC__)
#define ALIGNED_DETAIL_ALLOW_OFFSETOF                                                           \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1427") _Pragma("GCC diagnostic push") \
      _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"")
#define ALIGNED_DETAIL_RESTORE_WARNINGS _Pragma("GCC diagnostic pop") _Pragma("nv_diagnostic pop")
#elif defined(__GNUC__) || defined(__clang__)
#define ALIGNED_DETAIL_ALLOW_OFFSETOF \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"")
#define ALIGNED_DETAIL_RESTORE_WARNINGS _Pragma("GCC diagnostic pop")
#else
#define ALIGNED_DETAIL_ALLOW_OFFSETOF
#define ALIGNED_DETAIL_RESTORE_WARNINGS
#endif

namespace aligned {

template <class T>
struct complex;
template <class T, std::size_t Size>
struct vec;
template <class T, std::size_t Alignment>
struct with_alignment;
struct tensor_map;

namespace detail {

// Spells a field without a comma, which would split it into two macro arguments.
template <std::size_t Offset>
struct field_at {
  template <class Type>
  using of = field<Type, Offset>;
};

template <class T, class = void>
struct find_fields {
  using type = decltype(reflect<T>());
};

template <class T>
struct find_fields<T, std::void_t<typename listed_fields<T>::type>> : listed_fields<T> {};

template <class T>
struct listed_fields<complex<T>> {
  using type = field_list<field<T, 0>, field<T, sizeof(T)>>;
  static constexpr const char* names[] = {"re", "im"};
};

template <class T>
struct listed_fields<vec<T, 3>> {
  using type = field_list<field<T, 0>, field<T, sizeof(T)>, field<T, 2 * sizeof(T)>>;
  static constexpr const char* names[] = {"x", "y", "z"};
};

template <>
struct listed_fields<tensor_map> {
  using type = field_list<field<std::uint64_t[16], 0>>;
};

template <class T, std::size_t Size>
struct listed_fields<std::array<T, Size>>
    : std::enable_if<Size != 0, field_list<field<T[Size == 0 ? 1 : Size], 0>>> {};

template <class T, std::size_t Alignment>
struct listed_fields<with_alignment<T, Alignment>> : find_fields<T> {};

template <class... Fields>
constexpr field_list<Fields...> explain(field_list<Fields...>) {
  return {};
}

#define ALIGNED_DETAIL_WAY_IN "List its fields at global scope: ALIGNED_FIELDS(Type, first, second, ...);"
template <obstacle Why>
constexpr auto explain(unknown_fields<Why>) {
  static_assert(Why != obstacle::not_a_struct,
                "aligned needs a struct here: a scalar or an array has no fields");
  static_assert(
      Why != obstacle::virtual_members,
      "aligned cannot describe a type with virtual members. Put its data in a plain struct, and use that");
  static_assert(Why != obstacle::is_union,
                "aligned cannot see the fields of a union. List its largest member alone, at global scope: "
                "ALIGNED_FIELDS(Type, largest);");
  static_assert(
      Why != obstacle::not_an_aggregate,
      "aligned cannot see the fields of a type with constructors or private members. Private fields "
      "must be made public first. " ALIGNED_DETAIL_WAY_IN);
  static_assert(Why != obstacle::not_trivially_copyable,
                "aligned cannot see the fields of a struct that is not trivially copyable, such as one that "
                "holds a std::string. " ALIGNED_DETAIL_WAY_IN);
  static_assert(Why != obstacle::tuple_like,
                "aligned cannot see the fields of a type with a std::tuple_size. " ALIGNED_DETAIL_WAY_IN);
  static_assert(Why != obstacle::base_class,
                "aligned cannot see the fields of a struct with a base class. " ALIGNED_DETAIL_WAY_IN);
  static_assert(Why != obstacle::no_default_value,
                "aligned cannot see the fields of a struct if one of them has no default "
                "value. " ALIGNED_DETAIL_WAY_IN);
  static_assert(Why != obstacle::too_many_fields,
                "aligned cannot see more than 64 fields. Group them in nested structs");
  static_assert(
      Why != obstacle::no_address,
      "aligned cannot see a bit-field or a packed field, which has no usable address. Put the bits in "
      "one integer field. For a packed struct: " ALIGNED_DETAIL_WAY_IN);
  return field_list<>{};
}
#undef ALIGNED_DETAIL_WAY_IN

template <class Found>
inline constexpr bool is_field_list = false;
template <class... Fields>
inline constexpr bool is_field_list<field_list<Fields...>> = true;

// T's field_list. Stops the build with the reason if the fields are not known.
template <class T>
using fields_t = decltype(detail::explain(typename find_fields<std::remove_cv_t<T>>::type{}));

}  // namespace detail

// Whether T's fields are known, by either route.
template <class T>
inline constexpr bool has_fields_v =
    detail::is_field_list<typename detail::find_fields<std::remove_cv_t<T>>::type>;

}  // namespace aligned
