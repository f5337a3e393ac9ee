#pragma once

#include "collect/addresses/access_table.hpp"

#define INLINE __device__ __forceinline__

// When a scout's warp may go on. To every other warp, one that has left is merely slow. Only a barrier tells
// the two apart, so a warp marks its block before it leaves, and the others look for that mark after each
// barrier.
namespace coalesce::table {

template <class T>
INLINE T read_fresh(const T& value) {
  return *static_cast<const volatile T*>(&value);
}

INLINE Count nanoseconds_now() {
  Count now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

INLINE std::uint64_t block_in_grid() {
  return (std::uint64_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

INLINE bool is_chosen(const Blocks& blocks) {
  const auto [x, y, z] = blocks.cluster;
  if (x * y * z == 1) return blocks.has(block_in_grid());
  return blocks.has((std::uint64_t{blockIdx.z / z} * (gridDim.y / y) + blockIdx.y / y) * (gridDim.x / x) +
                    blockIdx.x / x);
}

INLINE void start_clock(Table& table, Count& ends_at) {
  if (read_fresh(ends_at) == 0) atomicCAS(&ends_at, 0, nanoseconds_now() + table.orders.nanoseconds);
}

// A kernel that can launch others gets no callback at its entry, so there each callback does that work.
INLINE bool is_in_wrong_block(Table& table) {
  if (table.progress.ends_at != 0) return false;
  if (!is_chosen(table.orders.blocks)) return true;
  start_clock(table, table.progress.ends_at_without_entry);
  return false;
}

INLINE unsigned& flag_of_block(Table& table) {
  const unsigned hash = static_cast<unsigned>(block_in_grid()) * 0x9e3779b9U >> 16U;
  return table.progress.has_block_stopped[table.orders.stops_as_one != 0 ? 0 : hash % block_flag_count];
}

INLINE unsigned has_block_stopped(Table& table) { return read_fresh(flag_of_block(table)); }

// A block's shared memory must outlast the copies into it, and the accesses of its cluster's other blocks.
INLINE void linger(const Table& table) {
  constexpr Count nanoseconds = 200'000;
  if (table.orders.stops_as_one == 0) return;
  for (const Count until = nanoseconds_now() + nanoseconds; nanoseconds_now() < until;) __nanosleep(2000);
}

INLINE void stop_block(Table& table, Stop why) {
  if ((read_fresh(table.progress.stops) & why) == 0) atomicOr(&table.progress.stops, why);
  if (has_block_stopped(table) == 0) atomicExch(&flag_of_block(table), 1);
  __threadfence();
  linger(table);
}

INLINE bool must_leave(Table& table, unsigned has_stopped) {
  if (has_stopped != 0) {
    linger(table);
    return true;
  }
  const Count now = nanoseconds_now();
  if (now < table.progress.ends_at || now < read_fresh(table.progress.ends_at_without_entry)) return false;
  stop_block(table, deadline);
  return true;
}

// What save_sector returns in place of a place in the log.
constexpr unsigned is_forbidden = ~1U, has_no_place = ~0U;

INLINE bool is_writable(const Orders& orders, std::uint64_t sector_start) {
  unsigned low = 0;
  for (unsigned high = orders.writable_count; low < high;) {
    const unsigned middle = (low + high) / 2;
    if (orders.writable[middle].base + orders.writable[middle].bytes <= sector_start) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < orders.writable_count && orders.writable[low].base < sector_start + 32;
}

INLINE uint4 read_from_l2(std::uint64_t address) {
  uint4 value;
  asm volatile("ld.volatile.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
               : "l"(address)
               : "memory");
  return value;
}

// The old bytes are read before the place is claimed. Every write follows a claim, so the winner has read the
// original. Neighbouring sectors get neighbouring places, which keeps the log's own accesses coalesced.
INLINE unsigned save_sector(Table& table, Count sector) {
  constexpr unsigned most_probes = 96;
  const UndoLog& log = table.orders.log;
  Count hash = sector / 32;
  for (unsigned probe = 0; probe < most_probes; ++probe) {
    hash = (hash ^ hash >> 32U) * 0x9e3779b97f4a7c15ULL + 1;
    const unsigned place = __umulhi(hash >> 32U, log.capacity / 32) * 32 + (sector + (hash >> 27U)) % 32;
    Count owner = read_fresh(log.keys[place]);
    if (owner == 0) {
      if (!is_writable(table.orders, sector * 32)) return is_forbidden;
      const uint4 first = read_from_l2(sector * 32), second = read_from_l2(sector * 32 + 16);
      // The claim depends on the loads, which orders them at less cost than a fence.
      owner = atomicCAS(&log.keys[place], (first.x | second.x) & table.orders.zero, sector);
      if (owner == 0) {
        auto* halves = reinterpret_cast<uint4*>(log.contents + place);
        halves[0] = first;
        halves[1] = second;
        return place;
      }
    }
    if (owner == sector) return place;
  }
  return has_no_place;
}

INLINE void mark_written(const UndoLog& log, unsigned place, std::uint64_t address, unsigned width) {
  const unsigned bytes = ~0U >> (32 - width) << address % 32;
  if ((log.written[place] & bytes) != bytes) atomicOr(&log.written[place], bytes);
}

INLINE void refuse_write(Table& table, std::uint64_t pc, std::uint64_t address, unsigned why) {
  if (pc == table.orders.final_write && why == is_forbidden) return;
  if (why == is_forbidden) table.progress.forbidden_address = address;
  stop_block(table, why == is_forbidden ? forbidden_write : log_full);
}

}  // namespace coalesce::table
