#pragma once

// Whether a list of fields covers its struct. C++ cannot tell padding from a field that was left out by
// looking at offsets, but it can ask how many initialisers a plain struct takes.

#include <aligned/byte_copyable.hpp>
#include <aligned/detail/field.hpp>

namespace aligned::detail {

// Initialises a Member and nothing else. The private conversion keeps it out of an anonymous union, of which
// it could fill a small member and miss the rest.
template <class Member>
class exactly {
  template <class Other, std::enable_if_t<std::is_union_v<Other> && !std::is_same_v<Other, Member>, int> = 0>
  operator Other() const;

 public:
  template <class Same, std::enable_if_t<std::is_same_v<Same, Member>, int> = 0>
  operator Same() const;
};

template <std::size_t>
struct member_with_data {
  template <class Member, std::enable_if_t<!std::is_empty_v<Member>, int> = 0>
  operator Member() const;
};

template <class... Members>
struct initialisers {
  template <class... More>
  initialisers<Members..., More...> operator+(initialisers<More...>) const;
};

template <class Member, std::size_t>
using repeated = Member;

template <class Member, std::size_t... Index>
initialisers<repeated<Member, Index>...> repeat(std::index_sequence<Index...>);

// An array takes an initialiser for each of its elements.
template <class Field>
using cell_t = std::remove_all_extents_t<typename Field::type>;

template <class Field>
inline constexpr std::size_t cell_size = field<cell_t<Field>, 0>::size;

template <class Field>
inline constexpr std::size_t cell_count = Field::size / cell_size<Field>;

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmissing-field-initializers"
#pragma clang diagnostic ignored "-Wmissing-braces"
#endif
template <class T, class Initialisers, class = void>
inline constexpr bool takes = false;
template <class T, class... Members>
inline constexpr bool takes<T, initialisers<Members...>, std::void_t<decltype(T{Members{}...})>> = true;
#if defined(__clang__)
#pragma clang diagnostic pop
#endif

template <class... Fields>
constexpr bool is_in_order(field_list<Fields...>) {
  std::size_t end = 0;
  bool ordered = true;
  ((ordered = ordered && Fields::offset >= end, end = Fields::offset + Fields::size), ...);
  return ordered;
}

// Padding is always narrower than the struct's alignment.
template <class T, class... Fields>
constexpr bool gaps_could_be_padding(field_list<Fields...>) {
  std::size_t end = 0;
  bool plausible = !std::has_unique_object_representations_v<T>;
  ((plausible = plausible && Fields::offset - end < alignof(T), end = Fields::offset + Fields::size), ...);
  return plausible && sizeof(T) - end < alignof(T);
}

enum class cover { whole, unknown, partial };

// NOLINTBEGIN(bugprone-branch-clone): each test keeps the later ones from being instantiated
template <class T, class... Fields>
constexpr cover cover_of(field_list<Fields...>) {
  constexpr std::size_t cells = (cell_count<Fields> + ...);
  constexpr std::size_t most_initialisers = 1024;  // More would slow the build.
  if constexpr ((Fields::size + ...) == sizeof(T)) {
    return cover::whole;
  } else if constexpr (!gaps_could_be_padding<T>(field_list<Fields...>{})) {
    return cover::partial;
  } else if constexpr (!std::is_aggregate_v<T> || std::is_union_v<T> || cells > most_initialisers) {
    return cover::unknown;
  } else if constexpr (takes_members<T, member_with_data, std::make_index_sequence<cells + 1>>) {
    return cover::partial;
  } else {
    using listed =
        decltype((initialisers<>{} + ... +
                  repeat<exactly<cell_t<Fields>>>(std::make_index_sequence<cell_count<Fields>>{})));
    using one_more = decltype(listed{} + initialisers<any_member<0>>{});
    return takes<T, listed> && !takes<T, one_more> ? cover::whole : cover::unknown;
  }
}
// NOLINTEND(bugprone-branch-clone)

// Whether the fields lie where a plain struct of their types would put them.
template <class... Fields>
constexpr bool lie_plainly(field_list<Fields...>) {
  std::size_t end = 0;
  bool plain = true;
  ((plain = plain && Fields::offset - end < alignof(typename Fields::type) &&
            Fields::offset % alignof(typename Fields::type) == 0,
    end = Fields::offset + Fields::size),
   ...);
  return plain;
}

}  // namespace aligned::detail
