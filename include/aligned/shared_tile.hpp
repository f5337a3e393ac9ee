#pragma once

// In place of `__shared__ T tile[Rows][Columns]`: tiles whose columns, like their rows, are spread over all
// of shared memory's banks. Both are indexed as tile[row][column], and run no constructor.

#include <aligned/uninitialized_array.hpp>

namespace aligned {
namespace detail {

// The elements that share a 4-byte bank, and so must stay together.
template <class T>
ALIGNED_HOST_DEVICE constexpr std::size_t bank_unit() {
  return 4 / widest_dividing(sizeof(T), 4);
}

template <class T>
class swizzled_row {
 public:
  ALIGNED_HOST_DEVICE swizzled_row(T* first, unsigned key) : first_(first), key_(key) {}
  ALIGNED_HOST_DEVICE T& operator[](unsigned column) const { return first_[column ^ key_]; }

 private:
  T* first_;
  unsigned key_;
};

}  // namespace detail

// The least pitch, in elements, with an odd number of banks or of elements from one row to the next.
template <class T>
ALIGNED_HOST_DEVICE constexpr std::size_t conflict_free_pitch(std::size_t columns) {
  return ((columns + detail::bank_unit<T>() - 1) / detail::bank_unit<T>() | 1U) * detail::bank_unit<T>();
}

// Each row is a little longer than its columns. tile[row] is a pointer.
template <class T, std::size_t Rows, std::size_t Columns, std::size_t Pitch = conflict_free_pitch<T>(Columns)>
class padded_tile {
  static_assert(Pitch >= Columns, "aligned::padded_tile's pitch cannot be less than its columns");

 public:
  static constexpr std::size_t pitch = Pitch;

  ALIGNED_HOST_DEVICE T* operator[](unsigned row) { return cells_.data() + row * Pitch; }
  ALIGNED_HOST_DEVICE const T* operator[](unsigned row) const { return cells_.data() + row * Pitch; }

 private:
  ALIGNED_AS(detail::larger(alignof(T), 4)) uninitialized_array<T, Rows * Pitch> cells_;
};

// Takes no extra bytes. Each row is in an order of its own, so a pointer to one cell does not reach the next.
template <class T, std::size_t Rows, std::size_t Columns>
class swizzled_tile {
  static_assert((Columns & (Columns - 1)) == 0 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "aligned::swizzled_tile needs columns and an element size that are powers of two: use "
                "aligned::padded_tile");

 public:
  ALIGNED_HOST_DEVICE detail::swizzled_row<T> operator[](unsigned row) {
    return {cells_.data() + row * Columns, key(row)};
  }

  ALIGNED_HOST_DEVICE detail::swizzled_row<const T> operator[](unsigned row) const {
    return {cells_.data() + row * Columns, key(row)};
  }

 private:
  // Short rows lie side by side across the 128 bytes of the banks, and need no key to tell them apart.
  ALIGNED_HOST_DEVICE static unsigned key(unsigned row) {
    constexpr std::size_t side_by_side = detail::larger(128 / (Columns * sizeof(T)), 1);
    return static_cast<unsigned>(row / side_by_side * detail::bank_unit<T>() % Columns);
  }

  ALIGNED_AS(detail::larger(alignof(T), 4)) uninitialized_array<T, Rows * Columns> cells_;
};

}  // namespace aligned
