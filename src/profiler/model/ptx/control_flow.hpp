#pragma once

#include <cstdint>
#include <vector>

#include "model/ptx/function.hpp"

namespace coalesce::ptx {

struct Block {
  std::uint32_t begin = 0, end = 0;  // instructions; a latch has none
  // A branch's targets, then where it falls through to. A return leads one past the last block.
  std::vector<std::uint32_t> successors;
  std::uint32_t loop = no_index;  // the innermost
  // Reached by one branch only, and on the only way to an access: taking the other side skips work.
  bool guards_work = false;
  bool must_trap = false;  // every way on from here ends in a trap
};

struct Loop {
  std::uint32_t header = 0, latch = 0;  // its first and last block
  bool has_work = false;                // a call, or an access to the space in question
  bool has_exit = false;

  bool contains(std::uint32_t block) const { return block >= header && block <= latch; }
};

// The reachable blocks, ordered so that always running the earliest waiting block reconverges a warp as soon
// as possible: edges lead forward, loops are contiguous, and every back edge passes through the loop's latch.
struct ControlFlow {
  std::vector<Block> blocks;
  std::vector<Loop> loops;
};

ControlFlow analyse_control_flow(const Function& function, MemorySpace space);

}  // namespace coalesce::ptx
