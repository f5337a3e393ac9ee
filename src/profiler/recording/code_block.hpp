#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "recording/access_profile.hpp"

namespace coalesce {

// The instructions of a block that one line was compiled to.
struct LineCode {
  std::optional<SourceLocation> source;  // the innermost that is not a library's
  std::uint32_t instructions = 0;
  std::uint32_t specials = 0;  // of those: reciprocals, roots and conversions, which a unit of their own runs
  std::uint32_t doubles = 0;   // and arithmetic in double precision
  std::uint32_t lookups = 0;   // and loads from constant memory at an address in a register
};

enum class BlockEnd { next, jump, call, exit };
inline constexpr std::array block_end_names{"next", "jump", "call", "exit"};
static_assert(has_row_for_each(block_end_names, BlockEnd::exit));

// Machine code that a warp runs from its start to its end. A function's return counts as an exit.
struct CodeBlock {
  std::uint64_t offset = 0;
  BlockEnd end = BlockEnd::next;
  bool is_conditional = false;          // otherwise it always ends that way
  std::uint64_t target = 0;             // of a jump or a call
  std::optional<std::uint64_t> access;  // one that it always makes, whose count is the block's
  std::vector<LineCode> lines;          // that of its last instruction comes last
};

}  // namespace coalesce
