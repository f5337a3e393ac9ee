#pragma once

// Cuts a misaligned word out of two aligned ones.

#include <aligned/detail/word.hpp>

namespace aligned::detail {

// Bytes `shift` to `shift + 3` of the eight in `low` and `high`.
__device__ inline std::uint32_t bytes_from(std::uint32_t low, std::uint32_t high, unsigned shift) {
  return __funnelshift_r(low, high, 8 * shift);
}

// The word that begins `shift` bytes into `low`. Selects, because an index would put the parts in local
// memory.
template <std::size_t Bytes>
__device__ __forceinline__ word<Bytes> word_from(const word<Bytes>& low, const word<Bytes>& high,
                                                 unsigned shift) {
  constexpr int parts = word<Bytes>::parts;
  std::uint32_t both[2 * parts];
  ALIGNED_DETAIL_UNROLL
  for (int i = 0; i < parts; ++i) {
    both[i] = low.part[i];
    both[parts + i] = high.part[i];
  }
  ALIGNED_DETAIL_UNROLL
  for (int step = parts / 2; step != 0; step /= 2) {
    ALIGNED_DETAIL_UNROLL
    for (int i = 0; i + step < 2 * parts; ++i) both[i] = (shift / 4 & step) != 0 ? both[i + step] : both[i];
  }
  // The parts of a word of two bytes do not fill their registers.
  if constexpr (Bytes < 4) both[0] |= both[1] << 8 * Bytes;
  word<Bytes> result;
  ALIGNED_DETAIL_UNROLL
  for (int i = 0; i < parts; ++i) {
    result.part[i] =
        static_cast<typename word<Bytes>::part_type>(bytes_from(both[i], both[i + 1], shift % 4));
  }
  return result;
}

// The first `count` bytes of one word, and then the start of another. The count is neither none nor all.
template <std::size_t Bytes>
__device__ __forceinline__ word<Bytes> joined(const word<Bytes>& first, unsigned count,
                                              const word<Bytes>& second) {
  word<Bytes> result = word_from(word<Bytes>{}, second, Bytes - count);
  ALIGNED_DETAIL_UNROLL
  for (int i = 0; i < word<Bytes>::parts; ++i) {
    const auto kept_bits = static_cast<unsigned>((::max)(8 * (static_cast<int>(count) - 4 * i), 0));
    result.part[i] |= first.part[i] & __funnelshift_lc(~0U, 0, kept_bits);
  }
  return result;
}

}  // namespace aligned::detail
