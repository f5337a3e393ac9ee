#pragma once

// Coalesced access to an array of structs, through shuffles: no shared memory.
//
// Each lane names its own element. A warp cooperates when all 32 lanes arrive together with elements in
// range, consecutive ones for a store. In any other case each lane moves its own, more slowly and just as
// correctly.

#include <aligned/access.hpp>
#include <aligned/detail/warp_tile.hpp>

namespace aligned {
namespace detail {

template <class T>
struct word_choice {
  static constexpr warp_choice rule{sizeof(T), alignof(T)};
  static constexpr std::size_t wide = rule.wide();
  static constexpr std::size_t promised = rule.promised();
  static constexpr bool is_single = rule.is_single();
  static constexpr bool loads_plainly = rule.is_left_plain(true);
  static constexpr bool stores_plainly = rule.is_left_plain(false);
  static constexpr bool is_worth_shuffling = rule.is_worth_shuffling();
  static constexpr bool is_worth_gathering = rule.is_worth_gathering();

  __device__ static bool allows_wide(const T* element) {
    return promised == wide || reinterpret_cast<std::uintptr_t>(element) % wide == 0;
  }
};

template <class T, std::size_t Passes>
__device__ __forceinline__ bool is_waiting_anyway(std::size_t count) {
  constexpr std::size_t most_warps = word_choice<T>::rule.most_waiting_warps(Passes);
  unsigned multiprocessors = 0;
  asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
  const std::size_t threads =
      std::size_t{gridDim.x} * (gridDim.y * gridDim.z) * (blockDim.x * blockDim.y * blockDim.z);
  // With the block's index in it, coalesce-report's model takes this for a bounds check of a large grid.
  const bool loops = count + blockIdx.x >= fewest_loop_rounds * threads;
  return most_warps != 0 && loops && threads <= most_warps * warp_lanes * multiprocessors;
}

template <class T>
__device__ __forceinline__ T zero_bytes() {
  return detail::bit_cast<T>(words_of<T, word_choice<T>::wide>{});
}

template <class T, std::size_t Bytes, class Rows>
__device__ __forceinline__ T load_tile(const Rows& rows) {
  words_of<T, Bytes> row;
  tile<T, Bytes>::load(rows, row);
  return detail::bit_cast<T>(row);
}

template <class T, std::size_t Bytes>
__device__ __forceinline__ void store_tile(T* mine, const T& value) {
  tile<T, Bytes>::store(mine, detail::bit_cast<words_of<T, Bytes>>(value));
}

template <class T>
__device__ __forceinline__ T load_together(const T* array, std::size_t index, std::size_t count) {
  using choice = word_choice<T>;
  const T* mine = array + index;
  if constexpr (choice::is_worth_shuffling) {
    if (is_waiting_anyway<T, plain_load_passes>(count))
      return index < count ? *mine : detail::zero_bytes<T>();
  }
  if constexpr (choice::is_single) {
    const auto* whole = reinterpret_cast<const word<choice::wide>*>(mine);
    if (index < count && choice::allows_wide(mine) && __isGlobal(mine)) {
      return detail::bit_cast<T>(aligned::load(whole));
    }
  }
  if constexpr (choice::is_worth_shuffling) {
    if (detail::is_full_tile(mine, index < count)) {
      const adjacent_rows<const T> rows{mine - lane_index()};
      if (!choice::is_single && choice::allows_wide(mine)) return detail::load_tile<T, choice::wide>(rows);
      return detail::load_tile<T, choice::promised>(rows);
    }
  }
  if constexpr (choice::is_worth_gathering) {
    if (__activemask() == all_lanes) {
      const scattered_rows<T> rows(mine);
      if (rows.are_worth_gathering(index < count && __isGlobal(mine) && choice::allows_wide(mine))) {
        return detail::load_tile<T, choice::wide>(rows);
      }
    }
  }
  return index < count ? *mine : detail::zero_bytes<T>();
}

template <class T>
__device__ __forceinline__ void store_together(T* array, std::size_t index, std::size_t count,
                                               const T& value) {
  using choice = word_choice<T>;
  T* mine = array + index;
  if constexpr (choice::is_worth_shuffling) {
    if (is_waiting_anyway<T, plain_store_passes>(count)) {
      if (index < count) detail::assign(mine, value);
      return;
    }
  }
  if constexpr (choice::is_single) {
    if (index < count && choice::allows_wide(mine) && __isGlobal(mine)) {
      detail::store_global(mine, detail::bit_cast<word<choice::wide>>(value));
      return;
    }
  }
  if constexpr (choice::is_worth_shuffling) {
    if (detail::is_full_tile(mine, index < count)) {
      if (!choice::is_single && choice::allows_wide(mine)) {
        detail::store_tile<T, choice::wide>(mine, value);
      } else {
        detail::store_tile<T, choice::promised>(mine, value);
      }
      return;
    }
  }
  if (index < count) aligned::store(mine, value);
}

}  // namespace detail

// array[index], or all-zero bytes if index >= count.
template <class T>
__device__ __forceinline__ T warp_load(const T* array, std::size_t index, std::size_t count) {
  static_assert(detail::require_byte_copyable<T>());
  if constexpr (detail::word_choice<T>::loads_plainly) {
    return index < count ? array[index] : detail::zero_bytes<T>();
  } else {
    return detail::load_together(array, index, count);
  }
}

// array[index] = value, or nothing if index >= count. Afterwards the lane can read its element back.
template <class T>
__device__ __forceinline__ void warp_store(T* array, std::size_t index, std::size_t count, const T& value) {
  static_assert(detail::require_byte_copyable<T>());
  if constexpr (detail::word_choice<T>::stores_plainly) {
    if (index < count) detail::assign(array + index, value);
  } else {
    detail::store_together(array, index, count, value);
  }
}

}  // namespace aligned
