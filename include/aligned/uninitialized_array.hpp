#pragma once

#include <aligned/align.hpp>

namespace aligned {

// An array that runs no constructor, for __shared__ arrays of types that have one, such as complex.
template <class T, std::size_t Size>
class uninitialized_array {
  static_assert(std::is_trivially_destructible<T>::value,
                "aligned::uninitialized_array runs no destructor, so its type must not have one");

 public:
  ALIGNED_HOST_DEVICE T* data() { return reinterpret_cast<T*>(bytes_); }
  ALIGNED_HOST_DEVICE const T* data() const { return reinterpret_cast<const T*>(bytes_); }
  ALIGNED_HOST_DEVICE T& operator[](std::size_t index) { return data()[index]; }
  ALIGNED_HOST_DEVICE const T& operator[](std::size_t index) const { return data()[index]; }
  ALIGNED_HOST_DEVICE static constexpr std::size_t size() { return Size; }

 private:
  ALIGNED_AS(alignof(T)) unsigned char bytes_[sizeof(T) * Size];
};

}  // namespace aligned
