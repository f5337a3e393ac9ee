#pragma once

#include "analysis/access/access_group.hpp"
#include "analysis/results/results.hpp"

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
  double requests = 0;
  double bank_turns = 0;  // of L1, whose words lie in banks as shared memory's do

  Cost& operator+=(const Cost& other);
  Cost operator*(double factor) const;
};

Cost replay(const AccessPlan& plan, AccessKind kind);

// The request that is most like the mean of `all`, and among those the fullest.
LanePicture picture_of(const AccessPlan& plan, const Traffic& all = {});

// How a group would access memory after a fix. With no parts, it stays as it is.
struct PlanAfter {
  std::vector<AccessPlan> parts;
  // How often they run for one run of the sample. With none, until as many bytes have moved.
  std::optional<double> weight;
};

// Scaled to the warps that were counted.
Cost cost_of(const PlanAfter& plan, const AccessGroup& group);
Cost cost_as_it_is(const AccessGroup& group);

}  // namespace coalesce
