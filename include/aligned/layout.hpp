#pragma once

// What a struct looks like in memory, and assertions that keep it that way.

#include <aligned/align.hpp>
#include <aligned/detail/layout_diagram.hpp>
#include <aligned/detail/layout_facts.hpp>
#include <aligned/detail/layout_types.hpp>

#if defined(ALIGNED_DETAIL_NVCC)
#include <aligned/detail/layout_targets.hpp>
#endif

#include <boost/preprocessor/cat.hpp>
#include <string>

namespace aligned {

namespace detail {

template <class T, class = void>
inline constexpr bool has_field_names = false;
template <class T>
inline constexpr bool has_field_names<T, std::void_t<decltype(find_fields<T>::names)>> = true;

constexpr std::size_t loads_for(std::size_t size, std::size_t alignment) {
  return size / widest_dividing(alignment);
}

template <class T, class... Fields>
constexpr layout<sizeof...(Fields)> describe(field_list<Fields...>) {
  constexpr std::size_t used = (std::size_t{0} + ... + Fields::size);
  layout<sizeof...(Fields)> result{
      sizeof(T),
      alignof(T),
      {field_layout{nullptr, Fields::offset, Fields::size,
                    widest_dividing(alignof(typename Fields::type), alignof(T))}...},
      sizeof(T) - used,
      {},
      (larger(used, 1) + alignof(T) - 1) / alignof(T) * alignof(T),
      loads_for(sizeof(T), alignof(T)),
      aligned::best_alignment<T>(),
      loads_for(sizeof(T), aligned::best_alignment<T>())};

  // Sizes are multiples of alignments, so falling alignment leaves no gap.
  std::size_t placed = 0;
  for (std::size_t alignment = alignof(T); alignment != 0; alignment /= 2) {
    for (std::size_t i = 0; i != sizeof...(Fields); ++i) {
      if (result.fields[i].alignment == alignment) result.best_order[placed++] = i;
    }
  }
  if constexpr (has_field_names<T>) {
    for (std::size_t i = 0; i != sizeof...(Fields); ++i) result.fields[i].name = find_fields<T>::names[i];
  }
  return result;
}

template <std::size_t... Offsets, class... Fields>
constexpr bool has_offsets(field_list<Fields...>) {
  return std::is_same_v<std::index_sequence<Offsets...>, std::index_sequence<Fields::offset...>>;
}

// Variables, because device code may not call a host function even in a static_assert.
template <class T, std::size_t... Offsets>
inline constexpr bool has_offsets_v = detail::has_offsets<Offsets...>(fields_t<T>{});

}  // namespace detail

template <class T>
inline constexpr auto layout_of = detail::describe<std::remove_cv_t<T>>(detail::fields_t<T>{});

// Unlike layout_of<T>.padding, this looks inside nested structs.
template <class T>
inline constexpr bool has_padding_v = detail::value_bytes<T>() != sizeof(T);

// A table of the fields with a map of their bytes, then what reordering or aligning would save.
template <class T>
std::string layout_diagram() {
  return detail::draw(layout_of<T>);
}

}  // namespace aligned

#define ALIGNED_ASSERT_NO_PADDING(...)                  \
  static_assert(!::aligned::has_padding_v<__VA_ARGS__>, \
                #__VA_ARGS__ " has padding: aligned::layout_diagram shows where")

// ALIGNED_ASSERT_LAYOUT(Particle, 32, 16, /* offsets */ 0, 12, 16, 28);
// Every compiler and pass that reads this line is held to the same numbers.
#define ALIGNED_ASSERT_LAYOUT(Type, size, alignment, ...)                                         \
  static_assert(sizeof(BOOST_PP_REMOVE_PARENS(Type)) == (size), #Type " is not " #size " bytes"); \
  static_assert(alignof(BOOST_PP_REMOVE_PARENS(Type)) == (alignment),                             \
                #Type " is not aligned to " #alignment);                                          \
  static_assert(::aligned::detail::has_offsets_v<BOOST_PP_REMOVE_PARENS(Type), __VA_ARGS__>,      \
                "the fields of " #Type " are not at offsets " #__VA_ARGS__)

// At global scope, for a nested type whose fields cannot be listed. It is your word that they are the same in
// every pass, so only its size and alignment are compared.
#define ALIGNED_TRUST_LAYOUT(...) \
  template <>                     \
  struct aligned::detail::has_trusted_layout<__VA_ARGS__> : std::true_type {}

// At namespace scope. Under nvcc it breaks the build if the host and the last target lay the type out
// differently, and stops the program as it loads if any other target does. Other compilers have no second
// pass to compare with, and only refuse a type that nvcc's passes could not be compared on.
#if defined(ALIGNED_DETAIL_NVCC)
#define ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(...)                                                  \
  [[maybe_unused]] static const auto BOOST_PP_CAT(aligned_layout_probe_, __COUNTER__) =              \
      &::aligned::detail::host_and_device_layouts_differ<__VA_ARGS__>;                               \
  [[maybe_unused]] static const bool BOOST_PP_CAT(aligned_layout_check_, __COUNTER__) =              \
      ::aligned::detail::compare_targets<::aligned::detail::key_of(__FILE__ #__VA_ARGS__, __LINE__), \
                                         __VA_ARGS__>(#__VA_ARGS__)
#else
#define ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(...) \
  static_assert(                                    \
      sizeof(std::integral_constant<std::uint64_t,  \
                                    ::aligned::detail::fingerprint_constant<__VA_ARGS__>::value>) != 0)
#endif
