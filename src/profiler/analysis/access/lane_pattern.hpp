#pragma once

#include <cstdint>
#include <span>

#include "recording/access_profile.hpp"

namespace coalesce {

enum class LaneShape {
  dense,    // nothing is wasted
  shifted,  // off the start of a sector
  stepped,
  gapped,  // by inactive lanes
  irregular
};

struct LanePattern {
  LaneShape shape = LaneShape::dense;
  std::int64_t step = 0;  // the commonest step between lanes that leaves a gap
  std::uint64_t run = 0;  // bytes that lie together
  std::uint64_t start_in_sector = 0;
  double active_share = 1;
};

// The largest size by whose multiples the lanes of each warp, and optionally the warps, lie apart.
std::uint64_t common_step(const Instruction& instruction, bool across_warps);

// Whether most lanes lie apart by no rule, even if each fills whole sectors and so wastes none.
bool has_irregular_steps(std::span<const WarpRequest> requests, std::uint64_t width);

// How lanes that each take `width` bytes are laid out, judged by the requests that waste most.
LanePattern classify_lanes(std::span<const WarpRequest> requests, std::uint64_t width);

}  // namespace coalesce
