#pragma once

#include "analysis/source/function_text.hpp"
#include "common/fix.hpp"

namespace coalesce {

// How the source writes an instruction's access. `parameter` is the kernel's that points to the data.
// Where a line leaves doubt about which of its subscripts is meant, at most the array is named.
common::Spelling spell_access(const SourceLines& source, const Instruction& instruction,
                              std::optional<std::uint32_t> parameter);

// The lines that spell_access may consult for an access on `line`.
std::set<std::uint32_t> lines_behind(const SourceLines& source, const SourceLocation& line);

}  // namespace coalesce
