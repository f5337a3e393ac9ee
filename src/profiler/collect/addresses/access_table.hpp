#pragma once

#include <cstdint>

// The table that the patch fills on the GPU. Its size does not depend on the program.
namespace coalesce::table {

constexpr unsigned slot_bits = 13;
constexpr unsigned slot_count = 1U << slot_bits;
constexpr unsigned request_count = 1U << 14U;
constexpr unsigned watched_warps = 8;
constexpr unsigned kept_occurrences = 4;
constexpr unsigned shard_count = 4;
constexpr unsigned most_saved_ranges = 16;

// Counters have the type that atomicAdd takes.
using Count = unsigned long long;

// The cost is in sectors, or for shared memory in wavefronts.
enum Total : std::uint8_t { requests, cost, least_cost, bytes, total_count };

// One instruction in one memory space.
struct alignas(32) Slot {
  // Blocks take turns among the shards, since additions to one address queue up.
  Count totals[shard_count][total_count];
  Count key;  // the instruction's address, which is a multiple of 16, plus the MemorySpace
  Count atomic_lanes;
  Count first_address;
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

struct Range {
  std::uint64_t base;
  std::uint64_t bytes;
};

// What the host tells the patch.
struct alignas(128) Plan {
  std::uint32_t warps_per_block;
  std::uint32_t saved_count;
  std::uint64_t watched[watched_warps];
  Range saved[most_saved_ranges];  // memory that the host has a copy of
};

struct alignas(128) Status {
  unsigned requests_used;
  unsigned slots_used;
  unsigned overflowed;
  unsigned written;  // a bit for each saved range, and above those one for all other memory
  unsigned saw_children;
};

constexpr unsigned wrote_elsewhere = 1U << most_saved_ranges;

// HyperLogLog: a register holds the longest run of zeros among the hashes that fell on it.
constexpr unsigned sketch_bits = 11;
constexpr unsigned sketch_registers = 1U << sketch_bits;
enum Sketch : std::uint8_t { read_sectors, read_bursts, written_sectors, atomic_addresses, sketch_count };

// All but the kept requests. It is cleared before a launch, and may be read during one.
struct Counts {
  Status status;
  unsigned sketches[sketch_count][sketch_registers];
  std::uint16_t used_slots[slot_count];
  Slot slots[slot_count];
};

// What a launch gets in place of a table, if its module is patched for another launch.
constexpr std::uint64_t no_table = 8;

struct Table {
  Plan plan;
  Counts counts;
  Request requests[request_count];
};

}  // namespace coalesce::table
