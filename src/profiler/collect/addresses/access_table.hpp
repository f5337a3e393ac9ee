#pragma once

#include <cstdint>

#include "collect/addresses/scout_orders.hpp"

// The table that a scout fills on the GPU. Its size does not depend on the program.
namespace coalesce::table {

constexpr unsigned most_slot_bits = 13;
constexpr unsigned slot_count = 1U << most_slot_bits;
constexpr unsigned request_count = 1U << 14U;
constexpr unsigned kept_occurrences = 4;
constexpr unsigned most_shard_bits = 5;
constexpr unsigned totals_bits = 15;

// The cost is in sectors, or for shared memory in wavefronts.
enum Total : std::uint8_t { requests, cost, least_cost, bytes, total_count };

// One instruction in one memory space.
struct alignas(32) Slot {
  Count key;  // the instruction's address, which is a multiple of 16, plus the MemorySpace
  Count atomic_lanes;
  Count inverted_lowest;  // so that, like `end`, it starts at 0 and only grows
  Count end;
  std::uint8_t kind;  // AccessKind
  std::uint8_t path;  // AccessPath
  std::uint16_t width;
  unsigned earliest_kept;
  unsigned conflicts_kept;
  unsigned occurrences[watched_warps];
};

enum class Kept : std::uint32_t {
  earliest,  // in case no watched warp runs the instruction
  watched,
  conflict,  // in case no watched warp has one
};

struct Request {
  std::uint64_t warp;
  std::uint32_t slot;
  std::uint32_t occurrence;
  std::uint32_t active;
  Kept why;
  std::uint64_t addresses[32];
};

struct alignas(128) Status {
  unsigned requests_used;
  unsigned overflowed;
};

// HyperLogLog: a register holds the longest run of zeros among the hashes that fell on it.
constexpr unsigned sketch_bits = 11;
constexpr unsigned sketch_registers = 1U << sketch_bits;
enum Sketch : std::uint8_t { read_sectors, read_bursts, written_sectors, atomic_addresses, sketch_count };

// Of the slots, only those that the orders give to this kernel are cleared and read.
struct Counts {
  Status status;
  unsigned sketches[sketch_count][sketch_registers];
  Slot slots[slot_count];
};

// Additions to one line of L2 queue up, so the SMs take turns among several shards of each slot's totals.
struct Totals {
  Count of[total_count];
};

COALESCE_ON_BOTH_SIDES constexpr unsigned shard_bits_for(unsigned slot_bits) {
  return totals_bits - slot_bits < most_shard_bits ? totals_bits - slot_bits : most_shard_bits;
}

struct Table {
  Orders orders;
  Progress progress;
  Counts counts;
  Totals totals[1U << totals_bits];  // shard after shard
  Request requests[request_count];
};

}  // namespace coalesce::table
