#pragma once

// A test at run time, for code that is only right where one value is no part of an array.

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

}  // namespace aligned
