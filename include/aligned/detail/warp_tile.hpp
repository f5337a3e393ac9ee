#pragma once

// A tile is the 32 structs of one full warp. Each struct is a row of words.

#include <aligned/detail/warp_choice.hpp>
#include <aligned/detail/warp_lanes.hpp>
#include <aligned/detail/warp_transpose.hpp>
#include <aligned/detail/word.hpp>

namespace aligned::detail {

// Whether all 32 lanes are here, with adjacent structs. The answer is the same in every lane.
template <class T>
__device__ inline bool is_full_tile(const T* mine, bool in_range) {
  const auto first = reinterpret_cast<unsigned long long>(mine) - lane_index() * sizeof(T);
  const unsigned long long unlike_any_other = lane_index();
  int all_same = 0;
  return __match_all_sync(__activemask(), in_range && __isGlobal(mine) ? first : unlike_any_other,
                          &all_same) == all_lanes;
}

// Where the rows are, if they follow each other.
template <class T>
struct adjacent_rows {
  T* first;

  // The word at `index` in a slice of the rows that is Count words wide and begins at word `start`.
  template <std::size_t Bytes, unsigned Count>
  __device__ auto* place_of(unsigned index, std::size_t start) const {
    constexpr unsigned pitch = sizeof(T) / Bytes;
    using place = std::conditional_t<std::is_const_v<T>, const word<Bytes>, word<Bytes>>;
    return reinterpret_cast<place*>(first) + start +
           (Count == pitch ? index : index / Count * pitch + index % Count);
  }
};

// Where the rows are, if each lane has its own anywhere. A distance takes one shuffle, and an address two.
template <class T>
class scattered_rows {
  static constexpr long long unit = widest_dividing(sizeof(T));

 public:
  // All 32 lanes must be here.
  __device__ explicit scattered_rows(const T* mine) {
    const auto address = reinterpret_cast<long long>(mine);
    first_ = ::__shfl_sync(all_lanes, address, 0);
    // A bit is kept spare, so that place_of can subtract without overflow.
    distance_ = static_cast<int>(static_cast<unsigned long long>(address - first_) / unit * 2) >> 1;
    is_exact_ = first_ + distance_ * unit == address;
  }

  // Lanes that want the same struct already share each load, so a run of them is better left alone.
  __device__ bool are_worth_gathering(bool in_range) const {
    const bool repeats = ::__shfl_xor_sync(all_lanes, distance_, 1) == distance_;
    const int repeating = __popc(__ballot_sync(all_lanes, repeats));
    return __all_sync(all_lanes, in_range && is_exact_ && repeating <= 16) != 0;
  }

  template <std::size_t Bytes, unsigned Count>
  __device__ const word<Bytes>* place_of(unsigned index, std::size_t start) const {
    static_assert(Bytes == unit);
    // index / Count in one instruction, where the compiler takes five.
    const unsigned owner = Count == 1 ? index : __umulhi(index, ~0U / Count + 1);
    const int beyond_adjacent = distance_ - static_cast<int>(lane_index() * Count);
    return reinterpret_cast<const word<Bytes>*>(first_) + start + index +
           ::__shfl_sync(all_lanes, beyond_adjacent, static_cast<int>(owner));
  }

 private:
  long long first_;
  int distance_;
  bool is_exact_;
};

template <std::size_t Bytes>
__device__ inline word<Bytes> shuffle(const word<Bytes>& offered, unsigned from_lane) {
  word<Bytes> received;
  ALIGNED_DETAIL_UNROLL
  for (int i = 0; i < word<Bytes>::parts; ++i) {
    received.part[i] = static_cast<typename word<Bytes>::part_type>(
        ::__shfl_sync(all_lanes, static_cast<unsigned>(offered.part[i]), static_cast<int>(from_lane)));
  }
  return received;
}

// Count adjacent words out of each row, from word `start` on.
template <std::size_t Bytes, unsigned Count>
struct tile_slice {
  template <class Rows>
  __device__ __forceinline__ static void load(const Rows& rows, std::size_t start, word<Bytes>* row) {
    const warp_transpose<Count> plan(lane_index());
    word<Bytes> held[Count];
    ALIGNED_DETAIL_UNROLL
    for (unsigned j = 0; j < Count; ++j) {
      held[j] = load_global<Bytes>(rows.template place_of<Bytes, Count>(plan.word_in(j), start));
    }
    plan.to_shuffle_order(held);
    ALIGNED_DETAIL_UNROLL
    for (unsigned k = 0; k < Count; ++k) row[start + k] = shuffle(held[plan.slot(k)], plan.accessor_of(k));
  }

  template <class Rows>
  __device__ __forceinline__ static void store(const Rows& rows, std::size_t start, const word<Bytes>* row) {
    const warp_transpose<Count> plan(lane_index());
    word<Bytes> held[Count];
    ALIGNED_DETAIL_UNROLL
    for (unsigned k = 0; k < Count; ++k) held[plan.slot(k)] = shuffle(row[start + k], plan.owner_of(k));
    plan.to_access_order(held);
    ALIGNED_DETAIL_UNROLL
    for (unsigned j = 0; j < Count; ++j) {
      store_global(rows.template place_of<Bytes, Count>(plan.word_in(j), start), held[j]);
    }
  }
};

// A large struct goes a slice at a time, which bounds the registers that the transposition takes.
// Other lanes touch a lane's struct, so barriers order that against the lane's own accesses.
template <class T, std::size_t Bytes>
class tile {
  static constexpr std::size_t pitch = sizeof(T) / Bytes;
  static constexpr bool fits = sizeof(T) <= largest_unsliced && pitch < 2 * warp_lanes;
  static constexpr unsigned slice_words = fits ? pitch : Bytes <= 4 ? warp_lanes : 128 / Bytes;
  static constexpr unsigned last_words = pitch % slice_words;
  static constexpr std::size_t last_start = pitch - last_words;
  static constexpr int unrolled = may_stay_in_registers<T, Bytes> ? 8 : 1;
  using slice = tile_slice<Bytes, slice_words>;
  using last_slice = tile_slice<Bytes, last_words>;

 public:
  template <class Rows>
  __device__ __forceinline__ static void load(const Rows& rows, words_of<T, Bytes>& row) {
    __syncwarp();
#pragma unroll unrolled
    for (std::size_t i = 0; i < last_start; i += slice_words) slice::load(rows, i, row.at);
    if constexpr (last_words != 0) last_slice::load(rows, last_start, row.at);
    __syncwarp();
  }

  __device__ __forceinline__ static void store(T* mine, const words_of<T, Bytes>& row) {
    const adjacent_rows<T> rows{mine - lane_index()};
    __syncwarp();
#pragma unroll unrolled
    for (std::size_t i = 0; i < last_start; i += slice_words) slice::store(rows, i, row.at);
    if constexpr (last_words != 0) last_slice::store(rows, last_start, row.at);
    __syncwarp();
  }
};

}  // namespace aligned::detail
