#pragma once

// A stricter alignment for a struct that you cannot edit.

#include <aligned/align.hpp>

namespace aligned {

// Derives from T, so it has T's members and constructors, and converts both ways.
template <class T, std::size_t Alignment>
struct ALIGNED_AS(Alignment) with_alignment : T {
  static_assert(Alignment >= alignof(T), "aligned::with_alignment cannot lower an alignment");

  using T::T;
  with_alignment() = default;
  ALIGNED_HOST_DEVICE constexpr with_alignment(const T& value) : T(value) {}
};

// The same size as T, so an array of one has the other's bytes.
template <class T>
using best_aligned = with_alignment<T, best_alignment<T>()>;

// Grows to a power of two, or to a multiple of 16 bytes: fewer accesses for more memory.
template <class T>
using padded = with_alignment<T, detail::larger(alignof(T), detail::narrowest_covering(sizeof(T)))>;

}  // namespace aligned
