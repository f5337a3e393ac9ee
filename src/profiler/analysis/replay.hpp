#pragma once

#include "analysis/access_group.hpp"
#include "analysis/results.hpp"

namespace coalesce {

// Accesses to play against sample addresses: each lane moves each span of its element.
struct AccessPlan {
  std::vector<WarpRequest> elements;
  std::vector<Span> spans;
};

// What accesses ask of the memory system.
struct Cost {
  double sectors = 0;
  double bytes = 0;
  double lines = 0;           // 128-byte lines, per request
  double distinct_lines = 0;  // the rest count once what a warp's requests share
  double distinct_sectors = 0;
  double write_packets = 0;  // sectors and requests that stores send to L2
  double dram_bytes = 0;     // if no other warp shares them

  Cost& operator+=(const Cost& other);
  Cost operator*(double factor) const;
};

Cost replay(const AccessPlan& plan, AccessKind kind);

// The first request of the plan's fullest warp.
LanePicture picture_of(const AccessPlan& plan);

// The same bytes, with lanes side by side from a sector boundary and one array for each span.
AccessPlan packed_lanes(const AccessPlan& plan, bool fill_idle_lanes);

// One array for each span, each lane keeping its index.
AccessPlan as_arrays(const AccessPlan& plan, std::uint64_t array_start, std::uint64_t element_bytes);

// The warp moves all of its elements as one stretch of `width`-byte words.
AccessPlan by_whole_warp(const AccessPlan& plan, std::uint64_t element_bytes, std::uint64_t width);

}  // namespace coalesce
