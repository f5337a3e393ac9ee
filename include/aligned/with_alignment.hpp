#pragma once

// A stricter alignment for a struct that you cannot edit.

#include <aligned/detail/padded_struct.hpp>

namespace aligned {

// If T's size is a multiple of Alignment, this derives from T, and so has its members and constructors.
// Otherwise it is larger than T and only holds one, since a pointer to it would convert to a T* that steps
// through an array wrongly. Either way it converts to and from T.
template <class T, std::size_t Alignment>
struct ALIGNED_AS(Alignment) ALIGNED_DETAIL_MAY_ALIAS with_alignment : detail::aligned_base_t<T, Alignment> {
  static_assert(Alignment >= alignof(T), "aligned::with_alignment cannot lower an alignment");

  using aligned_base = detail::aligned_base_t<T, Alignment>;
  using aligned_base::aligned_base;
  with_alignment() = default;
  ALIGNED_HOST_DEVICE constexpr with_alignment(const T& value) : aligned_base(value) {}
};

// The same size as T, so an array of one has the other's bytes.
template <class T>
using best_aligned = with_alignment<T, best_alignment<T>()>;

// Grows to a power of two, or to a multiple of 16 bytes: fewer accesses for more memory.
template <class T>
using padded = with_alignment<T, detail::larger(alignof(T), detail::narrowest_covering(sizeof(T)))>;

}  // namespace aligned
