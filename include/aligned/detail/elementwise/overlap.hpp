#pragma once

// Elements are read ahead and written late, by any thread. So a loop has no one right result if it writes
// bytes that it also reaches under another index, or through a second array that it writes.

#include <aligned/detail/elementwise/operand.hpp>
#include <aligned/detail/refuse.hpp>

namespace aligned::detail {

template <class A, class B>
__device__ __forceinline__ bool clash(std::size_t count, const A& a, const B& b) {
  if constexpr (A::is_written || B::is_written) {
    constexpr bool may_be_the_same =
        A::is_written != B::is_written && sizeof(typename A::element) == sizeof(typename B::element);
    return a.address_of(0) < b.address_of(count) && b.address_of(0) < a.address_of(count) &&
           !(may_be_the_same && a.address_of(0) == b.address_of(0));
  } else {
    return false;
  }
}

template <class First, class... Rest>
__device__ __forceinline__ bool any_clash([[maybe_unused]] std::size_t count,
                                          [[maybe_unused]] const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return false;
  } else {
    return (clash(count, first, rest) || ...) || any_clash(count, rest...);
  }
}

// One thread is enough to fail the launch. This comes after the loop: before it, the call costs up to 16
// registers.
template <class... Operands>
__device__ __forceinline__ void require_no_overlap(const team& who, std::size_t count,
                                                   const Operands&... operands) {
  if (who.block == 0 && who.thread == 0 && any_clash(count, operands...)) {
    refuse(
        "aligned::elementwise: an array that is written overlaps another. It may only be the very same as "
        "one "
        "that is read. Write to an array of its own");
  }
}

}  // namespace aligned::detail
