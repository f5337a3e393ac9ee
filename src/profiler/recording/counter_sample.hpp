#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "recording/access_kinds.hpp"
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
  ByKind<Counted> global{};
  Counted async_load;            // cp.async
  double seconds = 0;            // 0 if it was not timed, and then the rest is unknown too
  std::uint64_t dram_bytes = 0;  // read and written
  // Percent of peak of each unit that computes: "issue", "fp64" and so on.
  std::map<std::string, double> busy;
  // The byte counters then take in generic accesses to shared or local memory, or child kernels' accesses.
  bool may_count_others = false;
  bool has_dram = true;  // some chips have no such counter
};

}  // namespace coalesce
