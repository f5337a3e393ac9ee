#pragma once

#include <algorithm>
#include <cstdint>

namespace common {

// The same on every GPU that CUDA 12 and 13 support.
constexpr unsigned warp_size = 32;
constexpr unsigned sector_bytes = 32;
constexpr unsigned line_bytes = 128;
constexpr unsigned dram_burst_bytes = 64;
constexpr unsigned shared_banks = 32;
constexpr unsigned bank_bytes = 4;
constexpr unsigned most_block_threads = 1024;
constexpr unsigned portable_widest_access = 16;

// What the gain model needs. Cycles are of one multiprocessor, or of its share of L2.
struct MemoryTiming {
  double fixed_seconds = 0;     // in every launch
  double event_seconds = 0;     // that timing it by events adds
  double cycles_per_block = 0;  // to start it
  double warp_start_seconds = 0;

  double reachable_dram_share = 0;     // of the peak bandwidth
  double scattered_dram_slowdown = 0;  // of bursts that follow no regular step
  double usable_l2_share = 0;          // that data can fill and still be there for the next launch
  double l2_bytes_per_cycle = 0;
  double l2_cycles_per_read_line = 0;
  double l2_cycles_per_written_line = 0;
  double l2_cycles_per_written_sector = 0;
  double evicting_write_slowdown = 0;
  double l2_cycles_per_atomic_turn = 0;
  double cycles_per_atomic_on_address = 0;
  double cycles_per_atomic_on_line = 0;

  double l1_fill_bytes_per_cycle = 0;
  double l1_cycles_per_line = 0;
  double l1_cycles_per_packet = 0;  // to L2: a request, or a sector that it writes

  double dram_latency_seconds = 0;
  double l2_latency_seconds = 0;
  double l1_latency_seconds = 0;
  double exchange_seconds = 0;  // of data between lanes, by shuffles or through shared memory

  double instructions_per_cycle = 0;      // of warps
  double special_per_cycle = 0;           // square roots, sines and conversions
  double cycles_per_own_instruction = 0;  // for a warp that runs alone
};

struct GpuTraits {
  unsigned architecture = 0;   // 90 for sm_90
  unsigned widest_access = 0;  // bytes a lane, in global memory

  // What one multiprocessor holds at a time.
  unsigned resident_warps = 0;
  unsigned resident_blocks = 0;
  unsigned shared_kibibytes = 0;

  double memory_transfers_per_second = 0;  // only where the driver misstates the memory clock

  MemoryTiming timing;

  // These differ between the GPUs of one architecture, so they are 0 unless a device was asked.
  unsigned multiprocessors = 0;
  std::uint64_t l2_bytes = 0;
  double clock_hz = 0;
  double peak_dram_bytes_per_second = 0;
};

// An architecture that is not listed is taken to be like the newest one before it, and 0 to be like sm_90.
GpuTraits traits_of(unsigned architecture);

// The largest useful alignment that leaves a struct's size unchanged: the widest access that divides it.
constexpr std::uint64_t best_alignment(std::uint64_t size, std::uint64_t widest_access) {
  const std::uint64_t lowest_set_bit = size & (~size + 1);
  return std::min(widest_access, lowest_set_bit);
}

}  // namespace common
