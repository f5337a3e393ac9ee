#pragma once

#include <aligned/detail/refuse.hpp>
#include <aligned/detail/soa_columns.hpp>
#include <aligned/detail/soa_row.hpp>

namespace aligned {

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

  // The storage holds storage_bytes(capacity), and is aligned at least as T is. The capacity decides where
  // the columns lie, so it is the same for every view of that storage: first() gives fewer rows.
  ALIGNED_HOST_DEVICE soa_view(like_t<void>* storage, std::size_t capacity)
      : storage_(static_cast<like_t<unsigned char>*>(storage)), size_(capacity), capacity_(capacity) {}

  // The first rows of another view's storage().
  template <class Void>
  ALIGNED_HOST_DEVICE soa_view(const detail::soa_storage<Void>& storage, std::size_t size)
      : storage_(static_cast<like_t<unsigned char>*>(storage.address)),
        size_(size),
        capacity_(storage.pitch) {
    if (size > capacity_) detail::refuse("aligned::soa_view: the storage has room for fewer rows than that");
  }

  template <class Mutable, class = std::enable_if_t<std::is_same_v<const Mutable, T>>>
  ALIGNED_HOST_DEVICE soa_view(const soa_view<Mutable>& other)
      : storage_(other.storage_), size_(other.size_), capacity_(other.capacity_) {}

  ALIGNED_HOST_DEVICE std::size_t size() const { return size_; }
  ALIGNED_HOST_DEVICE detail::soa_storage<like_t<void>> storage() const { return {storage_, pitch()}; }

  ALIGNED_HOST_DEVICE soa_view first(std::size_t rows) const {
    if (rows > size_) detail::refuse("aligned::soa_view::first: the view has fewer rows than that");
    soa_view shorter = *this;
    shorter.size_ = rows;
    return shorter;
  }

  // view[i].mass is a reference into that column. view[i] itself converts to and from a whole T.
  ALIGNED_HOST_DEVICE auto operator[](std::size_t index) const {
    return detail::soa_row<T, detail::row_names<T>>(*this, index);
  }

  // column(&Particle::mass)[i], or column(&Body::position, 2)[i] for one element of an array field.
  template <class Field, class Owner>
  ALIGNED_HOST_DEVICE auto* column(Field Owner::* member, std::size_t element = 0) const {
    detail::unconstructed<detail::unwrapped_t<value_type>> probe;
    const auto offset =
        reinterpret_cast<const char*>(&(probe.value.*member)) - reinterpret_cast<const char*>(&probe);
    if (!columns::has_field(static_cast<std::size_t>(offset), detail::field<Field, 0>::size))
      detail::refuse("aligned::soa_view::column: ALIGNED_FIELDS does not name that field");
    return column_at<std::remove_all_extents_t<Field>>(static_cast<std::size_t>(offset), element);
  }

  // The same, by the field's position in the struct.
  template <std::size_t Index>
  ALIGNED_HOST_DEVICE auto* column(std::size_t element = 0) const {
    using chosen = typename columns::template field_type<Index>;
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
  template <class>
  friend class soa_view;

  // Computed in the kernel, so that the compiler and coalesce-report's model know that it is a multiple of
  // 256.
  ALIGNED_HOST_DEVICE std::size_t pitch() const { return detail::column_pitch(capacity_); }

  template <class Cell>
  ALIGNED_HOST_DEVICE like_t<Cell>* column_at(std::size_t offset, std::size_t element) const {
    auto* start = reinterpret_cast<like_t<Cell>*>(storage_ + columns::packed(offset) * pitch());
    return start + element * pitch();
  }

  like_t<unsigned char>* storage_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace aligned
