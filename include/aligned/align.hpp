#pragma once

#include <aligned/align.h>
#include <aligned/detail/standard.hpp>

// Before Visual Studio 2015 there is no constexpr, so ALIGNED_AS is all that is left.
#if !defined(_MSC_VER) || _MSC_VER >= 1900
namespace aligned {
namespace detail {

// The widest load or store that every GPU has.
constexpr std::size_t widest_access = 16;

// The widest access that tiles `bytes` exactly.
ALIGNED_HOST_DEVICE constexpr std::size_t widest_dividing(std::size_t bytes,
                                                          std::size_t limit = widest_access) {
  return bytes % limit == 0 ? limit : widest_dividing(bytes, limit / 2);
}

// The narrowest access that covers `bytes`, or the widest there is.
ALIGNED_HOST_DEVICE constexpr std::size_t narrowest_covering(std::size_t bytes, std::size_t width = 1) {
  return width >= bytes || width == widest_access ? width : narrowest_covering(bytes, 2 * width);
}

ALIGNED_HOST_DEVICE constexpr std::size_t larger(std::size_t a, std::size_t b) { return a < b ? b : a; }

}  // namespace detail

// The alignment that moves a T in the fewest accesses without changing its size.
template <class T>
ALIGNED_HOST_DEVICE constexpr std::size_t best_alignment() {
  return detail::larger(alignof(T), detail::widest_dividing(sizeof(T)));
}

}  // namespace aligned
#endif
