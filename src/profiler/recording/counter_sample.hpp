#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "recording/launch.hpp"

namespace coalesce {

// Totals from the hardware, which cannot say how few sectors would have done.
struct Counted {
  std::uint64_t requests = 0;
  std::uint64_t sectors = 0;
  std::uint64_t bytes = 0;
};

// The counters of one launch.
struct CounterSample {
  Launch launch;
  Counted load;
  Counted async_load;  // cp.async
  Counted store;
  Counted atomic;
  double seconds = 0;
  std::uint64_t dram_read_bytes = 0;
  std::uint64_t dram_written_bytes = 0;
  std::map<std::string, double> busy;  // percent of peak, by unit of the GPU; see busy_unit
};

// Keys of CounterSample::busy. A GPU that lacks a counter leaves its key out.
namespace busy_unit {
constexpr const char* issue = "issue";
constexpr const char* fp64 = "fp64";
constexpr const char* l1 = "l1";
constexpr const char* l2 = "l2";
}  // namespace busy_unit

}  // namespace coalesce
