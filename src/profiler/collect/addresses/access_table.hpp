#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define COALESCE_HOST_DEVICE __host__ __device__
#else
#define COALESCE_HOST_DEVICE
#endif

// The table that the patch fills on the GPU. Its size does not depend on the program.
namespace coalesce::table {

constexpr unsigned slot_bits = 14;
constexpr unsigned slot_count = 1U << slot_bits;
constexpr unsigned request_count = 1U << 14U;
constexpr unsigned watched_warps = 8;
constexpr unsigned kept_occurrences = 4;

// Per instruction. The counters have the type that atomicAdd takes.
struct Slot {
  unsigned long long pc;
  unsigned long long requests;
  unsigned long long sectors;
  unsigned long long bytes;
  unsigned long long fewest_sectors;
  std::uint8_t kind;  // AccessKind
  std::uint8_t path;  // AccessPath
  std::uint16_t width;
  unsigned occurrences[watched_warps];
};

struct Request {
  std::uint64_t warp;
  std::uint32_t slot;
  std::uint32_t occurrence;
  std::uint32_t active;
  // Otherwise it is one of the instruction's first requests, kept in case no watched warp runs it.
  std::uint32_t is_watched;
  std::uint64_t addresses[32];
};

struct Header {
  std::uint32_t block_shift;  // one block is counted in each run of 2^block_shift
  std::uint32_t warps_per_block;
  std::uint64_t watched[watched_warps];
  unsigned requests_used;
  unsigned slots_used;
  unsigned overflowed;
};

struct Table {
  Header header;
  std::uint16_t used_slots[slot_count];
  Slot slots[slot_count];
  Request requests[request_count];
};

// The counted block of a run. Its place varies, or a two-dimensional grid could be sampled in one column.
COALESCE_HOST_DEVICE inline std::uint64_t counted_block(std::uint64_t run, std::uint32_t block_shift) {
  return block_shift == 0 ? run
                          : (run << block_shift) + ((run + 1) * 0x9e3779b97f4a7c15ULL >> (64 - block_shift));
}

}  // namespace coalesce::table
