#pragma once

#include <aligned/detail/soa_row.hpp>
#include <aligned/detail/word.hpp>
#include <aligned/fields.hpp>

#include <tuple>

namespace aligned {
namespace detail {

// An array field has a column for each of its elements.
template <class Field>
using cell_t = std::remove_all_extents_t<typename Field::type>;

template <class Field>
inline constexpr std::size_t cell_size = field<cell_t<Field>, 0>::size;

template <class FieldList>
struct columns;

template <class... Fields>
struct columns<field_list<Fields...>> {
  static constexpr std::size_t row_bytes = (std::size_t{0} + ... + Fields::size);

  template <std::size_t I>
  using field_type = std::tuple_element_t<I, std::tuple<Fields...>>;

  // Where a field starts once the padding is taken out.
  ALIGNED_HOST_DEVICE static constexpr std::size_t packed(std::size_t offset) {
    return (std::size_t{0} + ... + (Fields::offset < offset ? Fields::size : 0));
  }

  // Calls visit(first cell of the column, offset of that cell in the struct) for every column.
  template <class View, class Visit>
  ALIGNED_HOST_DEVICE static void for_each(const View& view, const Visit& visit) {
    for_fields(view, visit, std::index_sequence_for<Fields...>{});
  }

 private:
  template <class View, class Visit, std::size_t... I>
  ALIGNED_HOST_DEVICE static void for_fields(const View& view, const Visit& visit,
                                             std::index_sequence<I...>) {
    (for_field<I, Fields>(view, visit), ...);
  }

  template <std::size_t I, class Field, class View, class Visit>
  ALIGNED_HOST_DEVICE static void for_field(const View& view, const Visit& visit) {
    ALIGNED_DETAIL_UNROLL
    for (std::size_t element = 0; element < Field::size / cell_size<Field>; ++element) {
      visit(view.template column<I>(element), Field::offset + element * cell_size<Field>);
    }
  }
};

// A list of fields would not help a type that cannot be copied, so such a type gets no advice to write one.
template <class T>
using columns_of = columns<fields_t<std::conditional_t<is_byte_copyable_v<T>, T, field_list<>>>>;

template <class Cell, class T>
ALIGNED_HOST_DEVICE inline Cell read_cell(const T& row, std::size_t offset) {
  unconstructed<Cell> cell;
  std::memcpy(static_cast<void*>(&cell), reinterpret_cast<const unsigned char*>(&row) + offset, sizeof(cell));
  return cell.value;
}

template <class Cell, class Row>
ALIGNED_HOST_DEVICE inline void write_cell(Row& row, std::size_t offset, const Cell& source) {
  // Read as a Cell, whose alignment memcpy would forget.
  const Cell cell = source;  // NOLINT(performance-unnecessary-copy-initialization)
  std::memcpy(reinterpret_cast<unsigned char*>(&row) + offset, static_cast<const void*>(&cell),
              field<Cell, 0>::size);
}

}  // namespace detail

// T's fields as separate arrays, in storage that someone else owns. Pass it to a kernel by value.
// soa_view<const T> is read-only.
template <class T>
class soa_view {
  static_assert(detail::require_byte_copyable<T>());
  using columns = detail::columns_of<T>;
  template <class U>
  using like_t = std::conditional_t<std::is_const_v<T>, const U, U>;

 public:
  using value_type = std::remove_const_t<T>;

  ALIGNED_HOST_DEVICE static constexpr std::size_t storage_bytes(std::size_t size) {
    return detail::column_pitch(size) * columns::row_bytes;
  }

  soa_view() = default;

  // The storage holds storage_bytes(size), and is aligned at least as T is.
  ALIGNED_HOST_DEVICE soa_view(like_t<void>* storage, std::size_t size)
      : storage_(static_cast<like_t<unsigned char>*>(storage)), size_(size) {}

  template <class Mutable, class = std::enable_if_t<std::is_same_v<const Mutable, T>>>
  ALIGNED_HOST_DEVICE soa_view(const soa_view<Mutable>& other) : soa_view(other.storage(), other.size()) {}

  ALIGNED_HOST_DEVICE std::size_t size() const { return size_; }
  ALIGNED_HOST_DEVICE like_t<void>* storage() const { return storage_; }

  // view[i].mass is a reference into that column. view[i] itself converts to and from a whole T.
  ALIGNED_HOST_DEVICE auto operator[](std::size_t index) const {
    return detail::soa_row<T, detail::row_names<T>>(*this, index);
  }

  // column(&Particle::mass)[i], or column(&Body::position, 2)[i] for one element of an array field.
  template <class Field, class Owner>
  ALIGNED_HOST_DEVICE auto* column(Field Owner::* member, std::size_t element = 0) const {
    detail::unconstructed<value_type> probe;
    const auto offset =
        reinterpret_cast<const char*>(&(probe.value.*member)) - reinterpret_cast<const char*>(&probe);
    return column_at<std::remove_all_extents_t<Field>>(static_cast<std::size_t>(offset), element);
  }

  // The same, by the field's position in the struct.
  template <std::size_t I>
  ALIGNED_HOST_DEVICE auto* column(std::size_t element = 0) const {
    using chosen = typename columns::template field_type<I>;
    return column_at<detail::cell_t<chosen>>(chosen::offset, element);
  }

  // Gathers a whole struct. The compiler drops the loads of fields that go unused.
  ALIGNED_HOST_DEVICE value_type load(std::size_t index) const {
    detail::words_of<value_type, detail::widest_dividing(alignof(T))> row{};
    columns::for_each(
        *this, [&](const auto* cells, std::size_t offset) { detail::write_cell(row, offset, cells[index]); });
    return detail::bit_cast<value_type>(row);
  }

  ALIGNED_HOST_DEVICE void store(std::size_t index, const value_type& value) const {
    static_assert(!std::is_const_v<T>, "aligned::soa_view<const T> is read-only");
    columns::for_each(*this, [&](auto* cells, std::size_t offset) {
      cells[index] = detail::read_cell<std::remove_pointer_t<decltype(cells)>>(value, offset);
    });
  }

 private:
  template <class Cell>
  ALIGNED_HOST_DEVICE like_t<Cell>* column_at(std::size_t offset, std::size_t element) const {
    auto* first =
        reinterpret_cast<like_t<Cell>*>(storage_ + columns::packed(offset) * detail::column_pitch(size_));
    return first + element * detail::column_pitch(size_);
  }

  like_t<unsigned char>* storage_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace aligned
