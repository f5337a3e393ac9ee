#pragma once

// The index arithmetic of moving 32 rows of Count words between memory order and one row a lane.
//
// Access j covers words 32j to 32j + 31, so it is coalesced. Shuffle k then hands word k of every row to its
// lane, which works only if those 32 words sit in 32 different lanes. With Count = group * odd, where group
// is a power of two, that holds when access j permutes its lanes by XOR with j % group. Each lane is left
// with its words out of order by an XOR and a rotation, both undone with selects, in registers.

#include <aligned/align.hpp>

namespace aligned::detail {

inline constexpr unsigned warp_lanes = 32;

// The y with x * y % modulus == 1 % modulus.
ALIGNED_HOST_DEVICE constexpr unsigned modular_inverse(unsigned x, unsigned modulus) {
  unsigned y = 0;
  while (x * y % modulus != 1 % modulus) ++y;
  return y;
}

template <class Word>
ALIGNED_HOST_DEVICE inline Word select(bool condition, const Word& if_true, const Word& if_false) {
  Word result;
  ALIGNED_DETAIL_UNROLL
  for (int i = 0; i < Word::parts; ++i) {
    const auto a = if_true.part[i];
    const auto b = if_false.part[i];
    result.part[i] = condition ? a : b;
  }
  return result;
}

template <unsigned Count>
class warp_transpose {
  static_assert(Count > 0 && Count % (2 * warp_lanes) != 0);
  static constexpr unsigned group = widest_dividing(Count, warp_lanes);
  static constexpr unsigned odd = Count / group;
  static constexpr unsigned groups_per_warp = warp_lanes / group;
  static constexpr unsigned inverse_of_32 = modular_inverse(warp_lanes, odd);
  static constexpr unsigned inverse_of_odd = modular_inverse(odd, warp_lanes);

 public:
  ALIGNED_HOST_DEVICE explicit warp_transpose(unsigned lane) : lane_(lane) {}

  // Which of the 32 * Count words this lane moves in an access.
  ALIGNED_HOST_DEVICE unsigned word_in(unsigned access) const {
    return access * warp_lanes + (lane_ ^ (access % group));
  }

  // In shuffle order, every lane keeps the word for shuffle k at this position.
  ALIGNED_HOST_DEVICE static constexpr unsigned slot(unsigned k) {
    return k / group * inverse_of_32 % odd * group + k % group;
  }

  // The lane that accesses word k of this lane's row.
  ALIGNED_HOST_DEVICE unsigned accessor_of(unsigned k) const {
    const unsigned run = (lane_ * odd + k / group) % warp_lanes;
    return run % groups_per_warp * group + (k % group ^ run / groups_per_warp);
  }

  // The lane whose word k this lane accesses.
  ALIGNED_HOST_DEVICE unsigned owner_of(unsigned k) const {
    return (run_in_column(k % group) - k / group) * inverse_of_odd % warp_lanes;
  }

  template <class Word>
  ALIGNED_HOST_DEVICE void to_shuffle_order(Word (&held)[Count]) const {
    swap_columns(held);
    rotate_columns<true>(held);
  }

  template <class Word>
  ALIGNED_HOST_DEVICE void to_access_order(Word (&held)[Count]) const {
    rotate_columns<false>(held);
    swap_columns(held);
  }

 private:
  // A run is `group` adjacent words. This is the run, modulo 32, that a column of this lane's words is from.
  ALIGNED_HOST_DEVICE unsigned run_in_column(unsigned column) const {
    return (column ^ lane_ % group) * groups_per_warp + lane_ / group;
  }

  template <class Word>
  ALIGNED_HOST_DEVICE void swap_columns(Word (&held)[Count]) const {
    ALIGNED_DETAIL_UNROLL
    for (int stage = 0; stage < stages(group); ++stage) {
      const unsigned bit = 1U << stage;
      ALIGNED_DETAIL_UNROLL
      for (unsigned i = 0; i < Count; ++i) {
        if ((i & bit) != 0) continue;
        const Word low = held[i];
        held[i] = detail::select((lane_ & bit) != 0, held[i | bit], low);
        held[i | bit] = detail::select((lane_ & bit) != 0, low, held[i | bit]);
      }
    }
  }

  template <bool Forward, class Word>
  ALIGNED_HOST_DEVICE void rotate_columns(Word (&held)[Count]) const {
    ALIGNED_DETAIL_UNROLL
    for (unsigned column = 0; column < group; ++column) {
      const unsigned distance = run_in_column(column) * (Forward ? odd - inverse_of_32 : inverse_of_32) % odd;
      ALIGNED_DETAIL_UNROLL
      for (int stage = 0; stage < stages(odd); ++stage) {
        const unsigned bit = 1U << stage;
        Word before[odd];
        ALIGNED_DETAIL_UNROLL
        for (unsigned i = 0; i < odd; ++i) before[i] = held[i * group + column];
        ALIGNED_DETAIL_UNROLL
        for (unsigned i = 0; i < odd; ++i) {
          held[i * group + column] =
              detail::select((distance & bit) != 0, before[(i + bit) % odd], before[i]);
        }
      }
    }
  }

  // The bits in the largest number below `limit`.
  ALIGNED_HOST_DEVICE static constexpr int stages(unsigned limit) {
    return (limit > 1) + (limit > 2) + (limit > 4) + (limit > 8) + (limit > 16) + (limit > 32);
  }

  unsigned lane_;
};

}  // namespace aligned::detail
