#pragma once

// When warp access cooperates, and when it leaves each lane to itself. This is host code too, since
// coalesce-report must promise only what the header does.

#include <aligned/align.hpp>
#include <aligned/detail/warp_transpose.hpp>

namespace aligned::detail {

inline constexpr std::size_t largest_unsliced = 256;

// Plain access takes one pass through L1 for each line that each of its instructions touches. On an H100 it
// is the faster until a multiprocessor's warps together need about this many. L1 absorbs loads, but not
// stores.
inline constexpr std::size_t plain_load_passes = 3120;
inline constexpr std::size_t plain_store_passes = 780;

// A grid counts as looping if the array has this many elements for each thread.
inline constexpr std::size_t fewest_loop_rounds = 4;

struct warp_choice {
  std::size_t size;
  std::size_t alignment;

  // Arrays usually start on a wider boundary than their type promises, so the word is chosen at run time.
  ALIGNED_HOST_DEVICE constexpr std::size_t wide() const { return widest_dividing(size); }
  ALIGNED_HOST_DEVICE constexpr std::size_t promised() const {
    return alignment < wide() ? alignment : wide();
  }
  ALIGNED_HOST_DEVICE constexpr bool is_single() const { return size == wide(); }
  ALIGNED_HOST_DEVICE constexpr std::size_t plain_accesses() const { return size / promised(); }

  // For smaller structs, agreeing to cooperate costs the lanes more than it saves.
  ALIGNED_HOST_DEVICE constexpr bool is_worth_shuffling() const { return plain_accesses() > 1 && size >= 8; }

  // On an H200, plain access beats cooperation on these even in a large grid. L1 absorbs the extra loads of a
  // small struct, and up to three stores.
  ALIGNED_HOST_DEVICE constexpr bool is_left_plain(bool is_load) const {
    const bool has_few_accesses = size <= 12 && plain_accesses() <= (is_load ? 4 : 3);
    return is_worth_shuffling() && (has_few_accesses || (is_load && !is_single() && size < 20));
  }

  ALIGNED_HOST_DEVICE constexpr bool is_worth_gathering() const {
    return plain_accesses() > 2 && size >= 20 && size <= largest_unsliced;
  }

  // Up to this many warps a multiprocessor, a looping grid waits for memory whatever its accesses, and
  // shuffles only add to the wait.
  ALIGNED_HOST_DEVICE constexpr std::size_t most_waiting_warps(std::size_t plain_passes) const {
    constexpr std::size_t resident_warps = 64;
    const std::size_t lines_touched = larger(size * warp_lanes / 128, 1);
    const std::size_t warps = plain_passes / (plain_accesses() * lines_touched);
    // A struct of one word needs no shuffles, so it pays sooner.
    const std::size_t limit = is_single() ? resident_warps / 2 : resident_warps;
    return warps < limit ? warps : limit;
  }
};

}  // namespace aligned::detail
