#pragma once

// A tile is 32 adjacent structs, moved by one full warp. Each struct is a row of words.

#include <aligned/detail/warp_transpose.hpp>
#include <aligned/detail/word.hpp>

namespace aligned::detail {

inline constexpr unsigned all_lanes = 0xffffffffU;

// Unlike threadIdx.x % 32, right for every block shape.
__device__ inline unsigned lane_index() {
  unsigned lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane % warp_lanes;
}

// Whether all 32 lanes are here, each with a struct of the same tile. The answer is the same in every lane.
template <class T>
__device__ inline bool is_full_tile(const T* mine, bool in_range) {
  const auto first = reinterpret_cast<unsigned long long>(mine) - lane_index() * sizeof(T);
  const unsigned long long unlike_any_other = lane_index();
  int all_same = 0;
  return __match_all_sync(__activemask(), in_range && __isGlobal(mine) ? first : unlike_any_other,
                          &all_same) == all_lanes;
}

template <std::size_t Bytes>
__device__ inline word<Bytes> shuffle(const word<Bytes>& offered, unsigned from_lane) {
  word<Bytes> received;
  ALIGNED_DETAIL_UNROLL
  for (int i = 0; i < word<Bytes>::parts; ++i) {
    received.part[i] = static_cast<typename word<Bytes>::part_type>(
        __shfl_sync(all_lanes, static_cast<unsigned>(offered.part[i]), static_cast<int>(from_lane)));
  }
  return received;
}

// Count adjacent words out of each row, where rows are Pitch words apart.
template <std::size_t Bytes, unsigned Count, std::size_t Pitch>
struct tile_slice {
  __device__ static std::size_t place_of(unsigned word_index) {
    return Count == Pitch ? word_index : word_index / Count * Pitch + word_index % Count;
  }

  __device__ static void load(const word<Bytes>* first, word<Bytes>* row) {
    const warp_transpose<Count> plan(lane_index());
    word<Bytes> held[Count];
    ALIGNED_DETAIL_UNROLL
    for (unsigned j = 0; j < Count; ++j) held[j] = load_global<Bytes>(first + place_of(plan.word_in(j)));
    plan.to_shuffle_order(held);
    ALIGNED_DETAIL_UNROLL
    for (unsigned k = 0; k < Count; ++k) row[k] = shuffle(held[plan.slot(k)], plan.accessor_of(k));
  }

  __device__ static void store(word<Bytes>* first, const word<Bytes>* row) {
    const warp_transpose<Count> plan(lane_index());
    word<Bytes> held[Count];
    ALIGNED_DETAIL_UNROLL
    for (unsigned k = 0; k < Count; ++k) held[plan.slot(k)] = shuffle(row[k], plan.owner_of(k));
    plan.to_access_order(held);
    ALIGNED_DETAIL_UNROLL
    for (unsigned j = 0; j < Count; ++j) store_global(first + place_of(plan.word_in(j)), held[j]);
  }
};

// A struct too large for registers goes a slice at a time, so code and registers stay bounded.
// Other lanes touch a lane's struct, so barriers order that against the lane's own accesses.
template <class T, std::size_t Bytes>
class tile {
  static constexpr std::size_t pitch = sizeof(T) / Bytes;
  static constexpr bool fits = sizeof(T) <= 256 && pitch < 2 * warp_lanes;
  static constexpr unsigned slice_words = fits ? pitch : Bytes <= 4 ? warp_lanes : 128 / Bytes;
  static constexpr unsigned last_words = pitch % slice_words;
  static constexpr std::size_t last_start = pitch - last_words;
  using slice = tile_slice<Bytes, slice_words, pitch>;
  using last_slice = tile_slice<Bytes, last_words, pitch>;

 public:
  __device__ static T load(const T* mine) {
    const auto* first = reinterpret_cast<const word<Bytes>*>(mine - lane_index());
    words_of<T, Bytes> row;
    __syncwarp();
    for (std::size_t i = 0; i < last_start; i += slice_words) slice::load(first + i, row.at + i);
    if constexpr (last_words != 0) last_slice::load(first + last_start, row.at + last_start);
    __syncwarp();
    return detail::bit_cast<T>(row);
  }

  __device__ static void store(T* mine, const T& value) {
    auto* first = reinterpret_cast<word<Bytes>*>(mine - lane_index());
    const auto row = detail::bit_cast<words_of<T, Bytes>>(value);
    __syncwarp();
    for (std::size_t i = 0; i < last_start; i += slice_words) slice::store(first + i, row.at + i);
    if constexpr (last_words != 0) last_slice::store(first + last_start, row.at + last_start);
    __syncwarp();
  }
};

}  // namespace aligned::detail
