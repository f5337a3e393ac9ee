#pragma once

#include <aligned/detail/standard.hpp>

namespace aligned {
namespace detail {

// Room for a T that need not have a default constructor.
template <class T>
union unconstructed {
  ALIGNED_HOST_DEVICE unconstructed() {}
  T value;
};

template <class To, class From>
ALIGNED_HOST_DEVICE inline To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "aligned: the two types must have the same size");
  unconstructed<To> to;
  std::memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to.value;
}

}  // namespace detail
}  // namespace aligned
