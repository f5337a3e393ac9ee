#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>

namespace coalesce {

// The numbers of the lines of a file that a recording keeps: each function that holds one of `accesses`, the
// shared variables that those name, and the constants in their brackets. The rest of the file stays private.
std::set<std::uint32_t> excerpt_of(std::span<const std::string> lines,
                                   const std::set<std::uint32_t>& accesses);

}  // namespace coalesce
