#pragma once

// Tests at run time, for code that is only right where its arrays do not overlap.

#include <aligned/detail/standard.hpp>

namespace aligned {

// Whether *value shares no byte with *first, *last or anything between them. Those two may come in either
// order. No pointer is followed, so each may be null or lie beyond its array.
template <class T, class Element>
ALIGNED_HOST_DEVICE inline bool lies_outside(const T* value, const Element* first, const Element* last) {
  const std::uintptr_t at = reinterpret_cast<std::uintptr_t>(value);
  const std::uintptr_t one = reinterpret_cast<std::uintptr_t>(first);
  const std::uintptr_t other = reinterpret_cast<std::uintptr_t>(last);
  const std::uintptr_t low = one < other ? one : other, high = one < other ? other : one;
  return at < low ? low - at >= sizeof(T) : at > high && at - high >= sizeof(Element);
}

// Whether two evenly spaced runs of equally many elements, each given by its first and its last, are either
// the same run or share no byte. Then no element of one is another element of the other.
template <class T, class U>
ALIGNED_HOST_DEVICE inline bool same_or_apart(const T* first, const T* last, const U* other_first,
                                              const U* other_last) {
  const bool is_same = sizeof(T) == sizeof(U) && static_cast<const void*>(first) == other_first &&
                       static_cast<const void*>(last) == other_last && first != last;
  return is_same || (lies_outside(first, other_first, other_last) &&
                     lies_outside(last, other_first, other_last) && lies_outside(other_first, first, last));
}

}  // namespace aligned
