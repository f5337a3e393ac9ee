#pragma once

#include <cstdint>
#include <optional>

#include "recording/launch.hpp"

namespace coalesce {

// What the whole GPU did during one launch. A chip may lack any of these.
struct HardwareCounts {
  std::optional<double> dram_bytes;  // read and written
  std::optional<double> l2_sectors;
  std::optional<double> l1_wavefronts;         // of global, local and shared accesses together
  std::optional<double> instructions;          // of warps
  std::optional<double> special_instructions;  // square roots, sines and conversions
  std::optional<double> active_cycles;         // in which a multiprocessor had a warp: the mean of all
  std::optional<double> warp_cycles;           // resident warps, summed over cycles and multiprocessors
  std::optional<double> clock_hz;              // which a GeForce card raises well above the rated one
};

// A launch that ran unpatched, on an otherwise idle GPU, to go with a patched one.
struct NativeLaunch {
  double seconds = 0;
  bool is_repeat = false;  // of the very same launch; otherwise it is a later one of that shape
  std::optional<HardwareCounts> counts;
  bool is_settled = false;  // it found the caches as the program leaves them, and not as the sample did
};

// A kernel's launches that have one shape and like arguments, and take about as long as each other.
struct LaunchGroup {
  Dim3 grid, block;  // of the first; past 16 shapes, those within a factor of two in threads are pooled
  std::uint64_t launches = 0;
  std::uint64_t timed = 0;
  double seconds = 0;  // the mean launch, estimated from the timed ones; 0 if there are none

  // The first group of this shape in its process. Earlier recordings have none, and ignore arguments.
  std::optional<std::uint32_t> family;
  std::uint32_t scalars = 0;  // equal for those of a family's groups that differ only in buffers or duration
  std::uint64_t first_ordinal = 0, last_ordinal = 0;  // of all launches with this shape and such arguments
  bool has_mixed_arguments = false;                   // too many to keep apart
  bool alternates =
      false;  // between kinds of launch, as the analysis finds from its samples; it is not saved
};

}  // namespace coalesce
