#pragma once

// A whole struct in the widest accesses its alignment allows. Outside global memory, and on the host, these
// are plain copies.

#include <aligned/detail/word.hpp>

namespace aligned {
namespace detail {

template <class T>
ALIGNED_HOST_DEVICE inline void assign(T* pointer, const T& value) {
  if constexpr (std::is_copy_assignable_v<T>) {
    *pointer = value;
  } else {
    std::memcpy(static_cast<void*>(pointer), static_cast<const void*>(&value), sizeof(T));
  }
}

}  // namespace detail

// The bytes that one instruction of load or store moves, on the architecture being compiled.
template <class T>
inline constexpr std::size_t access_width_v =
    alignof(T) < detail::widest_access_here ? alignof(T) : detail::widest_access_here;

template <class T>
ALIGNED_HOST_DEVICE inline T load(const T* pointer) {
  static_assert(detail::require_byte_copyable<T>());
#if defined(__CUDA_ARCH__)
  if (__isGlobal(pointer)) {
    constexpr std::size_t width = access_width_v<T>;
    constexpr int unrolled = detail::may_stay_in_registers<T, width> ? 256 : 64;
    const auto* source = reinterpret_cast<const detail::word<width>*>(pointer);
    detail::words_of<T, width> value;
#pragma unroll unrolled
    for (std::size_t i = 0; i < sizeof(T) / width; ++i) value.at[i] = detail::load_global<width>(source + i);
#pragma unroll unrolled
    for (std::size_t i = 0; i < sizeof(T) / width; ++i) detail::keep_whole(value.at[i], pointer);
    return detail::bit_cast<T>(value);
  }
#endif
  return *pointer;
}

template <class T>
ALIGNED_HOST_DEVICE inline void store(T* pointer, const T& value) {
  static_assert(detail::require_byte_copyable<T>());
#if defined(__CUDA_ARCH__)
  if (__isGlobal(pointer)) {
    constexpr std::size_t width = access_width_v<T>;
    constexpr int unrolled = detail::may_stay_in_registers<T, width> ? 256 : 64;
    auto* target = reinterpret_cast<detail::word<width>*>(pointer);
    const auto source = detail::bit_cast<detail::words_of<T, width>>(value);
#pragma unroll unrolled
    for (std::size_t i = 0; i < sizeof(T) / width; ++i) detail::store_global(target + i, source.at[i]);
    return;
  }
#endif
  detail::assign(pointer, value);
}

}  // namespace aligned
