#pragma once

// Which columns a struct has. Each field is one, and so is each element of an array field.

#include <aligned/detail/word.hpp>
#include <aligned/fields.hpp>

#include <tuple>

namespace aligned::detail {

// The cells that a column has room for. In storage from cudaMalloc, every column starts on a 256-byte line.
ALIGNED_HOST_DEVICE constexpr std::size_t column_pitch(std::size_t size) { return (size + 255) / 256 * 256; }

// What a view's storage() gives: an address that still knows how far apart the columns are.
template <class Void>
struct soa_storage {
  Void* address;
  std::size_t pitch;

  ALIGNED_HOST_DEVICE operator Void*() const { return address; }
};

template <class... Fields, class... More>
ALIGNED_HOST_DEVICE field_list<Fields..., More...> join(field_list<Fields...>, field_list<More...>);

template <std::size_t Start, std::size_t End>
constexpr auto gap_between() {
  if constexpr (Start == End) {
    return field_list<>{};
  } else {
    constexpr std::size_t width = widest_dividing(Start | End);
    return field_list<field<word<width>[(End - Start) / width], Start>> {};
  }
}

template <std::size_t Size, std::size_t End = 0>
constexpr auto gaps_of(field_list<>) {
  return gap_between<End, Size>();
}

template <std::size_t Size, std::size_t End = 0, class Next, class... Rest>
constexpr auto gaps_of(field_list<Next, Rest...>) {
  return decltype(join(gap_between<End, Next::offset>(),
                       gaps_of<Size, Next::offset + Next::size>(field_list<Rest...>{}))){};
}

// Bytes that are not known to be padding may be a field that the list leaves out, so they get columns too.
template <class T, class = void>
struct unlisted_bytes {
  using type = field_list<>;
};

template <class T>
struct unlisted_bytes<T, std::enable_if_t<find_fields<T>::covered == cover::unknown>> {
  using type = decltype(gaps_of<sizeof(typename find_fields<T>::aligned_self)>(fields_t<T>{}));
};

template <class Named, class All>
struct columns;

template <class... Named, class... Fields>
struct columns<field_list<Named...>, field_list<Fields...>> {
  using all = field_list<Fields...>;
  static constexpr std::size_t row_bytes = (std::size_t{0} + ... + Fields::size);

  ALIGNED_HOST_DEVICE static constexpr bool has_field(std::size_t offset, std::size_t size) {
    return ((Named::offset == offset && Named::size == size) || ...);
  }

  template <std::size_t Index>
  using field_type = std::tuple_element_t<Index, std::tuple<Fields...>>;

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
  template <class View, class Visit, std::size_t... Index>
  ALIGNED_HOST_DEVICE static void for_fields(const View& view, const Visit& visit,
                                             std::index_sequence<Index...>) {
    (for_field<Index, Fields>(view, visit), ...);
  }

  template <std::size_t Index, class Field, class View, class Visit>
  ALIGNED_HOST_DEVICE static void for_field(const View& view, const Visit& visit) {
    ALIGNED_DETAIL_UNROLL
    for (std::size_t element = 0; element < cell_count<Field>; ++element) {
      visit(view.template column<Index>(element), Field::offset + element * cell_size<Field>);
    }
  }
};

// A list of fields would not help a type that cannot be copied, so such a type gets no advice to write one.
template <class T,
          class Plain = std::conditional_t<is_byte_copyable_v<T>, std::remove_const_t<T>, field_list<>>>
using columns_of =
    columns<fields_t<Plain>, decltype(join(fields_t<Plain>{}, typename unlisted_bytes<Plain>::type{}))>;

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

}  // namespace aligned::detail
