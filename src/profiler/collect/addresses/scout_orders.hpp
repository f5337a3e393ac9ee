#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define COALESCE_ON_BOTH_SIDES __host__ __device__
#else
#define COALESCE_ON_BOTH_SIDES
#endif

// What the host tells a scout, and how the scout says that it stopped.
namespace coalesce::table {

// Counters have the type that atomicAdd takes.
using Count = unsigned long long;

constexpr unsigned watched_warps = 8;
constexpr unsigned most_writable_ranges = 4096;
constexpr unsigned block_flag_count = 4096;

struct Range {
  std::uint64_t base;
  std::uint64_t bytes;
};

// The blocks that run. A unit is a cluster, or a block where there are no clusters. Of the units from `first`
// to before `end`, one runs in each stretch of 2^stride_bits.
struct Blocks {
  std::uint64_t first, end;
  std::uint32_t stride_bits;
  std::uint32_t cluster[3];

  // Odd steps near the golden ratio visit each place in a stretch once before any twice. Each such round
  // starts elsewhere, so that the units do not fall in with a row length.
  COALESCE_ON_BOTH_SIDES std::uint64_t unit_in(std::uint64_t stretch) const {
    const std::uint64_t along = (stretch + 1) * (golden_share(1) | 1U) + golden_share(stretch >> stride_bits);
    return stretch << stride_bits | (along & ((1ULL << stride_bits) - 1));
  }

  COALESCE_ON_BOTH_SIDES std::uint64_t golden_share(std::uint64_t steps) const {
    return steps * 0x9e3779b97f4a7c15ULL >> 1U >> (63 - stride_bits);
  }

  COALESCE_ON_BOTH_SIDES bool has(std::uint64_t unit) const {
    return unit >= first && unit < end && unit_in(unit >> stride_bits) == unit;
  }
};

// A hash table of the sectors that the scout has written to, with what they held before.
struct UndoLog {
  struct alignas(16) Sector {
    unsigned words[8];
  };

  static constexpr std::uint64_t bytes_per_sector = sizeof(Sector) + sizeof(Count) + sizeof(unsigned);

  Sector* contents;
  Count* keys;        // the sector's address over 32; 0 for a free place
  unsigned* written;  // a bit for each byte, since the other bytes may be someone else's
  unsigned capacity;
};

struct alignas(128) Orders {
  Blocks blocks;
  UndoLog log;
  Count nanoseconds;      // from the first block's start to the deadline
  Count final_write;      // the address of an instruction after which a warp has nothing to count
  Range heap;             // for the stand-in for malloc
  unsigned stops_as_one;  // all blocks stop together, and linger until their copies in flight have landed
  unsigned zero;
  std::uint32_t warps_per_block;
  std::uint32_t slot_bits;
  std::uint64_t watched[watched_warps];
  std::uint32_t writable_count;
  Range writable[most_writable_ranges];  // in order, and apart
};

enum Stop : std::uint8_t { deadline = 1, log_full = 2, forbidden_write = 4, driver_call = 8, heap_full = 16 };

// It is cleared before each launch.
struct Progress {
  // Once it is set it never changes, so it has a line of L1 to itself.
  alignas(128) Count ends_at;
  alignas(128) Count ends_at_without_entry;
  alignas(128) unsigned has_block_stopped[block_flag_count];
  alignas(128) unsigned stops;
  Count forbidden_address;  // one of them
  Count heap_used;
};

}  // namespace coalesce::table
