#pragma once

// A stand-in for the T* of a device array whose rows each belong to one thread. The array is stored
// transposed, and `array[row * length + k]` still finds its element. Any other index does too: the length
// only decides which elements are neighbours.

#include <aligned/detail/relaid_ptr.hpp>

#include <cstdint>

#if defined(ALIGNED_DETAIL_HAS_RUNTIME)
#include <aligned/detail/relaid_memory.hpp>
#endif

namespace aligned {

// The number of elements in a row.
struct rows_of {
  template <class Number>
  explicit rows_of(Number elements) : length(elements > 0 ? static_cast<std::uint64_t>(elements) : 0) {}

  std::uint64_t length;
};

namespace relaid {

struct transposed {
  template <class T>
  using reference = T&;
  template <class T>
  using arrow = T*;

  // Only whole rows among the first 2^32 elements move, so that 32 bits hold their places.
  static transposed in(void* columns, std::uint64_t elements, std::uint64_t length) {
    const std::uint64_t most = elements < UINT32_MAX ? elements : UINT32_MAX;
    if (columns == nullptr || length < 2 || length > most) return {};
    return {columns, UINT64_MAX / length + 1, static_cast<std::uint32_t>(length),
            static_cast<std::uint32_t>(most / length), static_cast<std::uint32_t>(most / length * length)};
  }

  // The top 32 bits of a 96-bit product divide by the length exactly.
  ALIGNED_HOST_DEVICE std::uint32_t row_of(std::uint32_t index) const {
    return static_cast<std::uint32_t>(
        ((reciprocal >> 32U) * index + ((reciprocal & UINT32_MAX) * index >> 32U)) >> 32U);
  }

  template <class T>
  ALIGNED_HOST_DEVICE T& element(T* storage, std::ptrdiff_t index) const {
    const auto low = static_cast<std::uint32_t>(index);
    const std::uint32_t row = row_of(low);
    // This is (index - row * length) * rows + row.
    T* const in_columns = static_cast<T*>(columns) + (low * rows - row * (moved - 1));
    return *(static_cast<std::size_t>(index) < moved ? in_columns : storage + index);
  }
  template <class T>
  ALIGNED_HOST_DEVICE static T* arrow_to(T& element) {
    return &element;
  }

#if defined(ALIGNED_DETAIL_HAS_RUNTIME)
  template <class T>
  table table_in(T* storage) const {
    table stored{reinterpret_cast<unsigned char*>(storage), rows, 0, {}};
    stored.add_cells(sizeof(T), rows != 0 ? row_length : 1);
    return stored;
  }
#endif

  void* columns;  // the storage itself, or a copy
  std::uint64_t reciprocal;
  std::uint32_t row_length, rows, moved;
};

}  // namespace relaid

template <class T>
using transposed_ptr = relaid::pointer<T, relaid::transposed>;

// What a kernel takes a transposed copy as. A plain pointer converts to it, and is read in place.
template <class T>
using transposed_view = transposed_ptr<const T>;

namespace relaid {

template <class T, class Index>
struct strided_row {
  template <class Number>
  ALIGNED_HOST_DEVICE const T& operator[](Number k) const {
    return base[first + k * stride];
  }

  const T* base;
  Index first, stride;
};

}  // namespace relaid

// row_at(view, start, count)[k] is view[start + k], for 0 <= k < count. A loop over k then divides only once.
// Unless those elements lie in one row of the copy, they are read from the array itself.
template <class T, class Start, class Count>
ALIGNED_HOST_DEVICE auto row_at(transposed_view<T> view, Start start, Count count)
    -> relaid::strided_row<T, decltype(start + 0)> {
  using index = decltype(start + 0);
  const relaid::transposed& layout = view.aligned_layout;
  const auto place = static_cast<std::size_t>(view.aligned_index + static_cast<std::ptrdiff_t>(start));
  const std::uint32_t row = layout.row_of(static_cast<std::uint32_t>(place));
  const std::uint32_t column = static_cast<std::uint32_t>(place) - row * layout.row_length;
  const bool is_copied = place < layout.moved && layout.moved <= INT32_MAX &&
                         static_cast<std::uint64_t>(count) <= layout.row_length - column;
  return {is_copied ? static_cast<const T*>(layout.columns) : view.storage() + view.aligned_index,
          is_copied ? static_cast<index>(column * layout.rows + row) : start,
          is_copied ? static_cast<index>(layout.rows) : 1};
}

// For a template that serves plain pointers too.
template <class T, class Start, class Count>
ALIGNED_HOST_DEVICE T* row_at(T* array, Start start, Count /*count*/) {
  return array + start;
}

#if defined(ALIGNED_DETAIL_HAS_RUNTIME)
namespace relaid {

template <class T>
transposed_ptr<T> transposed_in(T* storage, std::size_t bytes, rows_of rows) {
  return transposed_ptr<T>({storage, 0, transposed::in(storage, bytes / sizeof(T), rows.length)});
}

template <class T>
cudaError_t cudaMalloc(transposed_ptr<T>* array, std::size_t bytes, rows_of rows) {
  T* storage = nullptr;
  const cudaError_t error = ::cudaMalloc(&storage, bytes);
  *array = relaid::transposed_in(storage, bytes, rows);
  return error;
}

template <class T>
cudaError_t cudaMallocManaged(transposed_ptr<T>* array, std::size_t bytes, rows_of rows,
                              unsigned flags = cudaMemAttachGlobal) {
  T* storage = nullptr;
  const cudaError_t error = ::cudaMallocManaged(&storage, bytes, flags);
  *array = relaid::transposed_in(storage, bytes, rows);
  return error;
}

template <class T>
class copy_for_launch {
 public:
  copy_for_launch(const T* array, std::size_t bytes, rows_of rows, cudaStream_t stream)
      : copy_(bytes, stream),
        view_({array, 0, transposed::in(copy_.data(), bytes / sizeof(T), rows.length)}) {
    const table stored = view_.aligned_layout.table_in(reinterpret_cast<T*>(copy_.data()));
    auto* plain = reinterpret_cast<unsigned char*>(const_cast<T*>(array));
    if (convert(stored, 0, stored.rows, plain, true, stream) != cudaSuccess) view_.aligned_layout = {};
  }

  transposed_ptr<const T> get() const { return view_; }

 private:
  scratch copy_;
  transposed_ptr<const T> view_;
};

}  // namespace relaid

// Converts all of an allocation from cudaMalloc or cudaMallocManaged. Only the result may be used afterwards.
template <class T>
transposed_ptr<T> into_transposed(T* allocation, rows_of rows) {
  const transposed_ptr<T> array = relaid::transposed_in(allocation, relaid::bytes_behind(allocation), rows);
  relaid::convert_in_place(relaid::range_at(array, 0).stored);
  return array;
}

// For a helper that allocates: allocate(&aligned::awaiting(array, rows).get(), count).
template <class T>
relaid::awaited_array<T, relaid::transposed> awaiting(transposed_ptr<T>& array, rows_of rows) {
  return {array,
          [](T* allocation, std::uint64_t length) { return into_transposed(allocation, rows_of(length)); },
          rows.length};
}

// For a kernel that only reads the array: kernel<<<...>>>(aligned::transposed_copy(array, rows).get()), with
// the launch's stream. It copies the rest of the allocation. What it cannot copy is read where it lies.
template <class T>
relaid::copy_for_launch<T> transposed_copy(const T* array, rows_of rows, cudaStream_t stream = nullptr) {
  // A graph that allocates cannot be cloned or nested.
  return {array, relaid::is_captured(stream) ? 0 : relaid::bytes_behind(array), rows, stream};
}
#endif

}  // namespace aligned
