#pragma once

// One element of the array behind a soa_ptr: a reference into each column, under the field's own name.

#include <aligned/detail/bit_cast.hpp>
#include <aligned/detail/relaid_ptr.hpp>

// ALIGNED_COLUMNS(Body, (position)(mass));
// In the struct's own namespace, naming every field in the order of declaration.
#define ALIGNED_COLUMNS(Type, fields)                                                                       \
  template <class AlignedRow>                                                                               \
  struct aligned_columns_of_##Type : AlignedRow {                                                           \
    using aligned_type = Type;                                                                              \
    ALIGNED_HOST_DEVICE aligned_columns_of_##Type(const AlignedRow& aligned_at) : AlignedRow(aligned_at) {} \
    ALIGNED_DETAIL_END(ALIGNED_DETAIL_COLUMN_A fields)                                                      \
    template <class AlignedVisit>                                                                           \
    ALIGNED_HOST_DEVICE static void aligned_for_each(AlignedVisit& aligned_visit) {                         \
      ALIGNED_DETAIL_END(ALIGNED_DETAIL_VISIT_A fields)                                                     \
    }                                                                                                       \
  };                                                                                                        \
  template <class AlignedRow>                                                                               \
  aligned_columns_of_##Type<AlignedRow> aligned_columns(const Type*, AlignedRow*)

// Two macros that call each other walk a list in parentheses. The last name is then pasted into nothing.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name
#define ALIGNED_DETAIL_COLUMN(name)                                                \
  typename AlignedRow::template aligned_field<decltype(aligned_type::name)> name = \
      this->template aligned_field_at<decltype(aligned_type::name)>(offsetof(aligned_type, name));
#define ALIGNED_DETAIL_VISIT(name) \
  aligned_visit.template field<decltype(aligned_type::name)>(offsetof(aligned_type, name));
// NOLINTEND(bugprone-macro-parentheses)
#define ALIGNED_DETAIL_COLUMN_A(name) ALIGNED_DETAIL_COLUMN(name) ALIGNED_DETAIL_COLUMN_B
#define ALIGNED_DETAIL_COLUMN_B(name) ALIGNED_DETAIL_COLUMN(name) ALIGNED_DETAIL_COLUMN_A
#define ALIGNED_DETAIL_VISIT_A(name) ALIGNED_DETAIL_VISIT(name) ALIGNED_DETAIL_VISIT_B
#define ALIGNED_DETAIL_VISIT_B(name) ALIGNED_DETAIL_VISIT(name) ALIGNED_DETAIL_VISIT_A
#define ALIGNED_DETAIL_COLUMN_A_END
#define ALIGNED_DETAIL_COLUMN_B_END
#define ALIGNED_DETAIL_VISIT_A_END
#define ALIGNED_DETAIL_VISIT_B_END
#define ALIGNED_DETAIL_END(...) ALIGNED_DETAIL_PASTE_END(__VA_ARGS__)
#define ALIGNED_DETAIL_PASTE_END(...) __VA_ARGS__##_END

namespace aligned {

template <class T>
class soa_ref;

namespace relaid {

template <class Field>
using cell_of = typename std::remove_all_extents<Field>::type;

// A field of one element. Those of an array field lie a column apart.
template <class Field>
struct field_in_columns {
  using type = Field&;
  ALIGNED_HOST_DEVICE static type at(Field* first, std::size_t) { return *first; }
};

template <class Element, std::size_t Length>
struct field_in_columns<Element[Length]> {
  using type = field_in_columns;
  ALIGNED_HOST_DEVICE static type at(cell_of<Element>* first, std::size_t rows) { return {first, rows}; }

  ALIGNED_HOST_DEVICE typename field_in_columns<Element>::type operator[](std::size_t index) const {
    constexpr std::size_t bytes = sizeof(Element), cell_bytes = sizeof(*first);
    return field_in_columns<Element>::at(first + index * (bytes / cell_bytes) * rows, rows);
  }

  cell_of<Element>* const first;
  const std::size_t rows;
};

// Its members have a prefix, because they would clash with a field of the same name.
template <class T>
struct row {
  template <class U>
  using aligned_like = typename std::conditional<std::is_const<T>::value, const U, U>::type;
  template <class Field>
  using aligned_field = typename field_in_columns<aligned_like<Field>>::type;

  // Programs stray past the ends of an array and get away with it. Such an index must reach the bytes that it
  // did before, and not another column.
  ALIGNED_HOST_DEVICE row aligned_place() const {
    const bool is_inside = static_cast<std::size_t>(aligned_index) < aligned_rows;
    return {is_inside ? aligned_storage : aligned_storage + aligned_index, is_inside ? aligned_rows : 1,
            is_inside ? aligned_index : 0};
  }
  ALIGNED_HOST_DEVICE aligned_like<unsigned char>* aligned_bytes(std::size_t offset, std::size_t size) const {
    const row at = aligned_place();
    return reinterpret_cast<aligned_like<unsigned char>*>(at.aligned_storage) + offset * at.aligned_rows +
           static_cast<std::size_t>(at.aligned_index) * size;
  }
  template <class Cell>
  ALIGNED_HOST_DEVICE aligned_like<Cell>* aligned_cell(std::size_t offset) const {
    return reinterpret_cast<aligned_like<Cell>*>(aligned_bytes(offset, sizeof(Cell)));
  }
  template <class Field>
  ALIGNED_HOST_DEVICE aligned_field<Field> aligned_field_at(std::size_t offset) const {
    return field_in_columns<aligned_like<Field>>::at(aligned_cell<cell_of<Field>>(offset),
                                                     aligned_place().aligned_rows);
  }

  T* aligned_storage;
  std::size_t aligned_rows;
  std::ptrdiff_t aligned_index;
};

// An error here means that ALIGNED_COLUMNS does not follow the struct's definition.
template <class T>
using fields_of = decltype(aligned_columns(static_cast<const T*>(nullptr), static_cast<row<T>*>(nullptr)));

// Registers cannot hold it.
template <class T>
ALIGNED_HOST_DEVICE constexpr bool is_large() {
  return sizeof(T) > 512;
}

// Copies one element to another, cell by cell. With `unless_as`, it skips the cells that are the same there.
template <class T>
struct row_copy {
  row<T> to;
  row<const T> from;
  const T* unless_as;
  std::size_t copied;

  template <class Field>
  ALIGNED_HOST_DEVICE void field(std::size_t offset) {
    using cell = cell_of<Field>;
    copy_gap(offset);
    if (is_large<T>()) {
      while (copied < offset + sizeof(Field)) copy_cell<cell>();
      return;
    }
    ALIGNED_DETAIL_UNROLL
    while (copied < offset + sizeof(Field)) copy_cell<cell>();
  }

  template <class Cell>
  ALIGNED_HOST_DEVICE void copy_cell() {
    if (unless_as == nullptr || differs<Cell>(copied))
      *to.template aligned_cell<Cell>(copied) = *from.template aligned_cell<Cell>(copied);
    copied += sizeof(Cell);
  }

  // What looks like padding may be a field that the list leaves out. It has one column.
  ALIGNED_HOST_DEVICE void copy_gap(std::size_t end) {
    const std::size_t size = end - copied;
    const auto* before = reinterpret_cast<const unsigned char*>(unless_as);
    auto* target = to.aligned_bytes(copied, size);
    auto* source = from.aligned_bytes(copied, size);
    for (std::size_t i = 0; i < size; ++i) {
      if (before == nullptr || before[copied + i] != source[i]) target[i] = source[i];
    }
    copied = end;
  }

  template <class Cell>
  ALIGNED_HOST_DEVICE bool differs(std::size_t offset) const {
    using word = typename std::conditional<sizeof(Cell) % 4 == 0, unsigned, unsigned char>::type;
    struct words {
      word at[sizeof(Cell) / sizeof(word)];
    };
    const auto now = detail::bit_cast<words>(*from.template aligned_cell<Cell>(offset));
    const auto before =
        detail::bit_cast<words>(*row<const T>{unless_as, 1, 0}.template aligned_cell<Cell>(offset));
    word changed = 0;
    ALIGNED_DETAIL_UNROLL
    for (std::size_t i = 0; i < sizeof(Cell) / sizeof(word); ++i) changed |= now.at[i] ^ before.at[i];
    return changed != 0;
  }

  ALIGNED_HOST_DEVICE void run() {
    fields_of<T>::aligned_for_each(*this);
    copy_gap(sizeof(T));
  }
};

struct in_columns;

template <class T>
class edited_row {
 public:
  ALIGNED_HOST_DEVICE edited_row(const soa_ref<T>& element)
      : row_(element), before_(element), value_(before_) {}
  edited_row(const edited_row&) = delete;
  edited_row& operator=(const edited_row&) = delete;
  // Other threads may be writing the fields that this one leaves alone.
  ALIGNED_HOST_DEVICE ~edited_row() { row_copy<T>{row_, {&value_, 1, 0}, &before_, 0}.run(); }

  ALIGNED_HOST_DEVICE T& operator*() { return value_; }
  ALIGNED_HOST_DEVICE T* operator->() { return &value_; }

 private:
  row<T> row_;
  T before_, value_;
};

}  // namespace relaid

// It stands for a T&, and so a copy of it is no copy of the element: write `Body body = bodies[i]`, not
// `auto`.
// Its own names have a prefix, since the struct's fields are members too.
template <class T>
class soa_ref : public relaid::fields_of<T> {
  using aligned_fields = relaid::fields_of<T>;
  using aligned_value = typename std::remove_const<T>::type;
  static_assert(std::is_trivially_copyable<aligned_value>::value &&
                    std::is_standard_layout<aligned_value>::value,
                "aligned::soa_ptr needs a struct that is trivially copyable, and has a standard layout");

 public:
  ALIGNED_HOST_DEVICE explicit soa_ref(const relaid::row<T>& aligned_at) : aligned_fields(aligned_at) {}
  // An ordinary struct is stored as the columns of an array of one are.
  ALIGNED_HOST_DEVICE soa_ref(T& aligned_plain) : aligned_fields(relaid::row<T>{&aligned_plain, 1, 0}) {}
  template <class Mutable, class = typename std::enable_if<std::is_same<const Mutable, T>::value>::type>
  ALIGNED_HOST_DEVICE soa_ref(const soa_ref<Mutable>& aligned_other)
      : aligned_fields(relaid::row<T>{aligned_other.aligned_storage, aligned_other.aligned_rows,
                                      aligned_other.aligned_index}) {}
  soa_ref(const soa_ref&) = default;

  // The compiler drops the loads of fields that go unused.
  ALIGNED_HOST_DEVICE operator aligned_value() const {
    detail::unconstructed<aligned_value> aligned_plain;
    relaid::row_copy<aligned_value>{{&aligned_plain.value, 1, 0},
                                    {this->aligned_storage, this->aligned_rows, this->aligned_index},
                                    nullptr,
                                    0}
        .run();
    return aligned_plain.value;
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator): as with a reference, the element changes and not this
  ALIGNED_HOST_DEVICE const soa_ref& operator=(const aligned_value& aligned_new) const {
    static_assert(!std::is_const<T>::value, "aligned::soa_ptr<const T> is read-only");
    relaid::row_copy<aligned_value>{*this, {&aligned_new, 1, 0}, nullptr, 0}.run();
    return *this;
  }
  ALIGNED_HOST_DEVICE const soa_ref& operator=(const soa_ref& aligned_other) const {
    if (!relaid::is_large<T>()) return *this = aligned_other.operator aligned_value();
    relaid::row_copy<aligned_value>{
        *this,
        {aligned_other.aligned_storage, aligned_other.aligned_rows, aligned_other.aligned_index},
        nullptr,
        0}
        .run();
    return *this;
  }
  // NOLINTEND(misc-unconventional-assign-operator)

  ALIGNED_HOST_DEVICE relaid::pointer<T, relaid::in_columns> operator&() const {
    return relaid::pointer<T, relaid::in_columns>(
        {this->aligned_storage, this->aligned_index, {this->aligned_rows}});
  }
};

// For member functions: aligned::edit(bodies[i])->move(dt) works on a copy, and at the end of the statement
// stores the fields that changed.
template <class T>
ALIGNED_HOST_DEVICE relaid::edited_row<T> edit(const soa_ref<T>& element) {
  return {element};
}

}  // namespace aligned
