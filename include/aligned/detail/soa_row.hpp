#pragma once

// What soa_view's operator[] gives: a reference into each column, under the field's own name.

#include <aligned/detail/config.hpp>
#include <aligned/fields.hpp>

namespace aligned {

template <class T>
class soa_view;

namespace detail {

// The cells that a column has room for. In storage from cudaMalloc, every column starts on a 256-byte line.
ALIGNED_HOST_DEVICE constexpr std::size_t column_pitch(std::size_t size) { return (size + 255) / 256 * 256; }

template <class Field>
class soa_array;

// A reference to a field's cell, or for an array field something that can be indexed like one.
template <class Field>
using soa_reference = std::conditional_t<std::is_array_v<Field>, soa_array<Field>, Field&>;

template <class Field, class Cell>
ALIGNED_HOST_DEVICE soa_reference<Field> refer_to(Cell* first, [[maybe_unused]] std::size_t pitch) {
  if constexpr (std::is_array_v<Field>) {
    return {first, pitch};
  } else {
    return *first;
  }
}

// An array field of one struct. Its elements are a column apart.
template <class Field>
class soa_array {
  using cell = std::remove_all_extents_t<Field>;
  using element = std::remove_extent_t<Field>;

 public:
  ALIGNED_HOST_DEVICE soa_array(cell* first, std::size_t pitch) : first_(first), pitch_(pitch) {}
  soa_array(const soa_array&) = default;
  // It would move the reference, where the user means the values.
  soa_array& operator=(const soa_array&) = delete;

  ALIGNED_HOST_DEVICE soa_reference<element> operator[](std::size_t index) const {
    constexpr std::size_t columns = field<element, 0>::size / field<cell, 0>::size;
    return detail::refer_to<element>(first_ + index * columns * pitch_, pitch_);
  }

 private:
  cell* first_;
  std::size_t pitch_;
};

// The fields of a const T are const.
template <class T>
struct soa_access {
  template <class Field>
  using qualified = std::conditional_t<std::is_const_v<T>, const Field, Field>;
  template <class Field>
  using reference = soa_reference<qualified<Field>>;
};

// C++17 cannot list a struct's names, but it can ask whether the struct has a given one. So the names of
// coordinates, velocities and colours need no ALIGNED_FIELDS.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name
#define ALIGNED_DETAIL_USUAL_NAME(name)                                                              \
  template <class T, class = void>                                                                   \
  struct if_named_##name {                                                                           \
    ALIGNED_HOST_DEVICE if_named_##name(const soa_view<T>&, std::size_t) {}                          \
  };                                                                                                 \
  template <class T>                                                                                 \
  struct if_named_##name<T, std::enable_if_t<std::is_member_object_pointer_v<decltype(&T::name)>>> { \
    ALIGNED_HOST_DEVICE if_named_##name(const soa_view<T>& view, std::size_t index)                  \
        : name(view.column(&T::name)[index]) {}                                                      \
    typename soa_access<T>::template reference<decltype(T::name)> name;                              \
  };
// NOLINTEND(bugprone-macro-parentheses)
ALIGNED_DETAIL_USUAL_NAME(x)
ALIGNED_DETAIL_USUAL_NAME(y)
ALIGNED_DETAIL_USUAL_NAME(z)
ALIGNED_DETAIL_USUAL_NAME(w)
ALIGNED_DETAIL_USUAL_NAME(vx)
ALIGNED_DETAIL_USUAL_NAME(vy)
ALIGNED_DETAIL_USUAL_NAME(vz)
ALIGNED_DETAIL_USUAL_NAME(r)
ALIGNED_DETAIL_USUAL_NAME(g)
ALIGNED_DETAIL_USUAL_NAME(b)
ALIGNED_DETAIL_USUAL_NAME(a)
ALIGNED_DETAIL_USUAL_NAME(re)
ALIGNED_DETAIL_USUAL_NAME(im)
#undef ALIGNED_DETAIL_USUAL_NAME

template <class T, template <class, class> class... Names>
struct any_of_names : Names<T, void>... {
  ALIGNED_HOST_DEVICE any_of_names(const soa_view<T>& view, std::size_t index)
      : Names<T, void>(view, index)... {}
};

template <class T>
using usual_members =
    any_of_names<T, if_named_x, if_named_y, if_named_z, if_named_w, if_named_vx, if_named_vy, if_named_vz,
                 if_named_r, if_named_g, if_named_b, if_named_a, if_named_re, if_named_im>;

template <class T>
using members_in_list = typename find_fields<std::remove_const_t<T>>::template aligned_members<soa_access<T>>;

template <class T, class Fields = fields_t<T>>
struct listed_members;

template <class T, class... Fields>
struct listed_members<T, field_list<Fields...>> : members_in_list<T> {
  ALIGNED_HOST_DEVICE listed_members(const soa_view<T>& view, std::size_t index)
      : listed_members(view, index, std::index_sequence_for<Fields...>{}) {}

 private:
  template <std::size_t... I>
  ALIGNED_HOST_DEVICE listed_members(const soa_view<T>& view, std::size_t index, std::index_sequence<I...>)
      : members_in_list<T>{
            detail::refer_to<typename soa_access<T>::template qualified<typename Fields::type>>(
                view.template column<I>() + index, column_pitch(view.size()))...} {}
};

// The compiler quotes the second in its error about a member that the row lacks.
struct names_from_ALIGNED_FIELDS;
struct for_other_names_add_ALIGNED_FIELDS;

template <class T, class = void>
inline constexpr bool has_listed_members = false;
template <class T>
inline constexpr bool has_listed_members<T, std::void_t<members_in_list<T>>> = true;

template <class T>
using row_names =
    std::conditional_t<has_listed_members<T>, names_from_ALIGNED_FIELDS, for_other_names_add_ALIGNED_FIELDS>;

template <class T>
using row_members = std::conditional_t<has_listed_members<T>, listed_members<T>, usual_members<T>>;

// Its own members have a prefix, because they would hide a field of the same name.
template <class T, class Names>
class soa_row : public row_members<T> {
 public:
  ALIGNED_HOST_DEVICE soa_row(const soa_view<T>& view, std::size_t index)
      : row_members<T>(view, index), aligned_view_(view), aligned_index_(index) {}
  soa_row(const soa_row&) = default;

  ALIGNED_HOST_DEVICE operator std::remove_const_t<T>() const { return aligned_view_.load(aligned_index_); }

  ALIGNED_HOST_DEVICE soa_row& operator=(const std::remove_const_t<T>& value) {
    aligned_view_.store(aligned_index_, value);
    return *this;
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the whole value is read before any of it is written
  ALIGNED_HOST_DEVICE soa_row& operator=(const soa_row& other) {
    aligned_view_.store(aligned_index_, other);
    return *this;
  }

 private:
  soa_view<T> aligned_view_;
  std::size_t aligned_index_;
};

}  // namespace detail
}  // namespace aligned
