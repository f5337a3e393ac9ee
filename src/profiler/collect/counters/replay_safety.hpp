#pragma once

#include "collect/tracking/sampler.hpp"

namespace coalesce {

// CUPTI blocks a launch call until its kernel has ended, so one that waits for the program never would.
inline bool could_hang_counters(const SampledLaunch& sample, const ProgramActivity& activity) {
  if (!sample.code.may_wait || sample.is_from_cub) return false;
  if (!activity.memory.is_all_private() || sample.host.pageable) return true;
  // A cooperative kernel's loop is its barrier, and a compare-and-swap loop on one stream is an atomic.
  return !sample.call.cooperative && (sample.code.may_poll || activity.streams_overlap);
}

// CUPTI's replay saves and restores all of the program's memory, and repeats all else that a kernel does.
inline bool is_replay_unnoticeable(const SampledLaunch& sample, const ProgramMemory& memory) {
  constexpr std::uint64_t most_replayed_bytes = 4ULL << 30U;
  return memory.is_all_private() && memory.private_bytes() <= most_replayed_bytes &&
         !sample.code.has_unseen_effects && !sample.host.pageable;
}

}  // namespace coalesce
