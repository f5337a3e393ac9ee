#pragma once

#include "binary/line_table.hpp"
#include "recording/code_block.hpp"

namespace coalesce {

// The kernel's own section, in order. Empty if it is very long, or jumps to addresses in registers.
std::vector<CodeBlock> code_blocks_of(const Cubin& cubin, const std::string& symbol, const LineTable& lines);

}  // namespace coalesce
