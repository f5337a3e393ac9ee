#include "common/gpu_traits.hpp"

#include <array>

namespace common {
namespace {

// From the table of compute capabilities in NVIDIA's programming guide.
// clang-format off
constexpr auto known_gpus = std::to_array<GpuTraits>({
    // sm  widest  warps  blocks  shared
    {  50,   16,    64,    32,     64},
    {  52,   16,    64,    32,     96},
    {  53,   16,    64,    32,     64},
    {  61,   16,    64,    32,     96},
    {  62,   16,    64,    32,     64},
    {  70,   16,    64,    32,     96},
    {  75,   16,    32,    16,     64},
    {  80,   16,    64,    32,    164},
    {  86,   16,    48,    16,    100},
    {  87,   16,    48,    16,    164,  6.4e9},  // Orin's LPDDR5, at its fastest
    {  88,   16,    48,    16,    100},
    {  89,   16,    48,    24,    100},
    {  90,   16,    64,    32,    228},
    { 100,   32,    64,    32,    228},
    { 101,   32,    48,    24,    228},
    { 103,   32,    64,    32,    228},
    { 110,   32,    48,    24,    228},
    { 120,   32,    48,    24,    100},
});
// clang-format on

// Fitted on an H100 and an H200, and assumed of other GPUs. bench/profiler/predictions.py scores a change.
constexpr MemoryTiming hopper_timing{
    .fixed_seconds = 1.3e-6,
    .event_seconds = 1.1e-6,
    .cycles_per_block = 160,
    .warp_start_seconds = 0.26e-6,
    .reachable_dram_share = 0.89,
    .scattered_dram_slowdown = 1.65,
    .usable_l2_share = 0.7,
    .l2_bytes_per_cycle = 28,
    .l2_cycles_per_read_line = 0.8,
    .l2_cycles_per_written_line = 4.5,
    .l2_cycles_per_written_sector = 1.1,
    .evicting_write_slowdown = 1.3,
    .l2_cycles_per_atomic_turn = 4.9,
    .cycles_per_atomic_on_address = 2.4,
    .cycles_per_atomic_on_line = 1.1,
    .l1_fill_bytes_per_cycle = 48,
    .l1_cycles_per_line = 0.3,
    .l1_cycles_per_packet = 1.05,
    .dram_latency_seconds = 0.38e-6,
    .l2_latency_seconds = 0.14e-6,
    .l1_latency_seconds = 0.04e-6,
    .exchange_seconds = 0.35e-6,
    .instructions_per_cycle = 4,
    .special_per_cycle = 0.5,
    .cycles_per_own_instruction = 2.5,
};

}  // namespace

GpuTraits traits_of(unsigned architecture) {
  constexpr unsigned assumed = 90;
  GpuTraits traits = known_gpus.front();
  for (const GpuTraits& known : known_gpus) {
    if (known.architecture <= (architecture == 0 ? assumed : architecture)) traits = known;
  }
  traits.architecture = architecture;
  traits.timing = hopper_timing;
  return traits;
}

}  // namespace common
