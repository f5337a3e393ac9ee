#pragma once

// Coalesced access to an array of any trivially copyable struct, through shuffles: no shared memory.
//
// Each lane names its own element. A warp cooperates when all 32 lanes arrive together with consecutive
// elements in range; in any other case each lane moves its own element, more slowly and just as correctly.

#if !defined(__CUDACC__)
#error "<aligned/warp_access.hpp> is for device code: compile this file as CUDA"
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "<aligned/warp_access.hpp> needs sm_70 or later"
#endif

#include <aligned/access.hpp>
#include <aligned/detail/warp_tile.hpp>

namespace aligned {
namespace detail {

// Arrays usually start on a wider boundary than their type promises, so the word is chosen at run time.
template <class T>
struct word_choice {
  static constexpr std::size_t wide = widest_dividing(sizeof(T));
  static constexpr std::size_t promised = alignof(T) < wide ? alignof(T) : wide;
  static constexpr bool is_single = sizeof(T) == wide;

  __device__ static bool allows_wide(const T* element) {
    return promised == wide || reinterpret_cast<std::uintptr_t>(element) % wide == 0;
  }
};

// One struct a thread keeps too few bytes in flight to hide the latency of Hopper's memory. So where thread i
// of the grid reads element i of an array too large for L2, it also asks L2 for a later thread's element.
// Other GPUs are left alone: on them the distance is unmeasured, and L2 may be too small for it.
template <class T>
__device__ inline void prefetch_for_later_thread([[maybe_unused]] const T* array,
                                                 [[maybe_unused]] std::size_t index,
                                                 [[maybe_unused]] std::size_t count) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
  constexpr std::size_t mebibyte = std::size_t{1} << 20U;
  const std::size_t later = index + 2 * mebibyte / sizeof(T) / warp_lanes * warp_lanes;
  const bool is_sweep = index == std::size_t{blockIdx.x} * blockDim.x + threadIdx.x &&
                        later < std::size_t{gridDim.x} * blockDim.x;
  if (is_sweep && later < count && count > 64 * mebibyte / sizeof(T) && __isGlobal(array)) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(array + later)));
  }
#endif
}

}  // namespace detail

// array[index], or all-zero bytes if index >= count.
template <class T>
__device__ __forceinline__ T warp_load(const T* array, std::size_t index, std::size_t count) {
  detail::require_byte_copyable<T>();
  using choice = detail::word_choice<T>;
  const T* mine = array + index;
  detail::prefetch_for_later_thread(array, index, count);
  if constexpr (choice::is_single) {
    const auto* whole = reinterpret_cast<const detail::word<choice::wide>*>(mine);
    if (index < count && choice::allows_wide(mine) && __isGlobal(mine)) {
      return detail::bit_cast<T>(aligned::load(whole));
    }
  }
  if constexpr (sizeof(T) > choice::promised) {
    if (detail::is_full_tile(mine, index < count)) {
      if (!choice::is_single && choice::allows_wide(mine)) return detail::tile<T, choice::wide>::load(mine);
      return detail::tile<T, choice::promised>::load(mine);
    }
  }
  return index < count ? aligned::load(mine) : detail::bit_cast<T>(detail::words_of<T, choice::wide>{});
}

// array[index] = value, or nothing if index >= count. Afterwards the lane can read its element back.
template <class T>
__device__ __forceinline__ void warp_store(T* array, std::size_t index, std::size_t count, const T& value) {
  detail::require_byte_copyable<T>();
  using choice = detail::word_choice<T>;
  T* mine = array + index;
  if constexpr (choice::is_single) {
    if (index < count && choice::allows_wide(mine) && __isGlobal(mine)) {
      detail::store_global(mine, detail::bit_cast<detail::word<choice::wide>>(value));
      return;
    }
  }
  if constexpr (sizeof(T) > choice::promised) {
    if (detail::is_full_tile(mine, index < count)) {
      if (!choice::is_single && choice::allows_wide(mine)) {
        detail::tile<T, choice::wide>::store(mine, value);
      } else {
        detail::tile<T, choice::promised>::store(mine, value);
      }
      return;
    }
  }
  if (index < count) aligned::store(mine, value);
}

}  // namespace aligned
