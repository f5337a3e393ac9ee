#pragma once

// What soa_view's operator[] gives: a reference into each column, under the field's own name.

#include <aligned/detail/config.hpp>
#include <aligned/fields.hpp>

namespace aligned {

template <class T>
class soa_view;

namespace detail {

template <class T>
struct unwrapped {
  using type = T;
};
template <class T, std::size_t Alignment>
struct unwrapped<with_alignment<T, Alignment>> : unwrapped<T> {};

// The struct that declares T's fields.
template <class T>
using unwrapped_t = typename unwrapped<std::remove_const_t<T>>::type;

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
#define ALIGNED_DETAIL_USUAL_NAME(name)                                                               \
  template <class T, class = void>                                                                    \
  struct if_named_##name {                                                                            \
    ALIGNED_HOST_DEVICE if_named_##name(const soa_view<T>&, std::size_t) {}                           \
  };                                                                                                  \
  template <class T>                                                                                  \
  struct if_named_##                                                                                  \
      name<T, std::enable_if_t<std::is_member_object_pointer_v<decltype(&unwrapped_t<T>::name)>>> {   \
    using aligned_field = typename soa_access<T>::template qualified<decltype(unwrapped_t<T>::name)>; \
    ALIGNED_HOST_DEVICE if_named_##name(const soa_view<T>& view, std::size_t index)                   \
        : name(detail::refer_to<aligned_field>(view.column(&unwrapped_t<T>::name) + index,            \
                                               view.storage().pitch)) {}                              \
    soa_reference<aligned_field> name;                                                                \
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
  template <std::size_t... Index>
  ALIGNED_HOST_DEVICE listed_members(const soa_view<T>& view, std::size_t index,
                                     std::index_sequence<Index...>)
      : members_in_list<T>{
            detail::refer_to<typename soa_access<T>::template qualified<typename Fields::type>>(
                view.template column<Index>() + index, view.storage().pitch)...} {}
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

// A row in a variable looks like a copy, and is not one: a search or a swap that treated it as one would
// overwrite another row. So only view[i] itself is read or assigned whole.
// Its own members have a prefix, because they would hide a field of the same name.
template <class T, class Names>
class soa_row : public row_members<T> {
  using aligned_value = std::remove_const_t<T>;

 public:
  ALIGNED_HOST_DEVICE soa_row(const soa_view<T>& view, std::size_t index)
      : row_members<T>(view, index), aligned_view_(view), aligned_index_(index) {}

  ALIGNED_HOST_DEVICE operator aligned_value() && { return aligned_view_.load(aligned_index_); }

  // NOLINTBEGIN(performance-unnecessary-value-param): only view[i] itself can initialise these parameters
  ALIGNED_HOST_DEVICE soa_row operator=(const aligned_value& value) && {
    aligned_view_.store(aligned_index_, value);
    return {aligned_view_, aligned_index_};
  }

  ALIGNED_HOST_DEVICE soa_row operator=(soa_row other) && {
    aligned_view_.store(aligned_index_, other.aligned_view_.load(other.aligned_index_));
    return {aligned_view_, aligned_index_};
  }

  ALIGNED_HOST_DEVICE friend void swap(soa_row a, soa_row b) {
    const aligned_value first = a.aligned_view_.load(a.aligned_index_);
    a.aligned_view_.store(a.aligned_index_, b.aligned_view_.load(b.aligned_index_));
    b.aligned_view_.store(b.aligned_index_, first);
  }
  // NOLINTEND(performance-unnecessary-value-param)

  ALIGNED_HOST_DEVICE soa_row(const soa_row& other) : soa_row(other.aligned_view_, other.aligned_index_) {
    aligned_refuse();
  }

  ALIGNED_HOST_DEVICE operator aligned_value() const& {
    aligned_refuse();
    return aligned_view_.load(aligned_index_);
  }

  template <class Anything = aligned_value>
  ALIGNED_HOST_DEVICE void operator=(const Anything&) & {
    aligned_refuse();
  }

 private:
  ALIGNED_HOST_DEVICE static void aligned_refuse() {
    static_assert(
        sizeof(T) == 0,
        "aligned: `auto row = view[i]` is no copy, and only its fields may be used. For a copy, name "
        "the struct: `Body row = view[i]`. To change the whole row, write `view[i] = row`");
  }

  soa_view<T> aligned_view_;
  std::size_t aligned_index_;
};

}  // namespace detail
}  // namespace aligned
