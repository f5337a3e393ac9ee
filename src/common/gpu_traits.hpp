#pragma once

#include <algorithm>
#include <cstdint>

namespace common {

// The same on every GPU that CUDA 12 and 13 support.
constexpr unsigned warp_size = 32;
constexpr unsigned sector_bytes = 32;
constexpr unsigned line_bytes = 128;
constexpr unsigned shared_banks = 32;
constexpr unsigned bank_bytes = 4;
constexpr unsigned most_block_threads = 1024;
constexpr unsigned portable_widest_access = 16;

// Fitted to bench/profiler/pairs.cu on an H200, and assumed of other GPUs. Cycles are per multiprocessor.
struct MemoryTiming {
  double fixed_seconds = 1.3e-6;    // in every measured duration
  double cycles_per_packet = 1.86;  // from L1 to L2: a request, or a sector that it writes
  double l2_bytes_per_cycle = 24;
  double cycles_per_block = 160;  // to start it
  double dram_latency_seconds = 0.8e-6;
  double reachable_dram_share = 0.88;  // of the peak bandwidth
  unsigned dram_burst_bytes = 64;
  double instructions_per_cycle = 4;  // of warps
  double special_per_cycle = 0.5;     // square roots, sines and conversions
};

struct GpuTraits {
  unsigned architecture = 0;   // 90 for sm_90
  unsigned widest_access = 0;  // bytes a lane, in global memory

  // What one multiprocessor holds at a time.
  unsigned resident_warps = 0;
  unsigned resident_blocks = 0;
  unsigned shared_kibibytes = 0;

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
