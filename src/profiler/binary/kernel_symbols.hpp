#pragma once

#include <set>
#include <span>
#include <string>

#include "binary/code_image.hpp"

namespace coalesce {

// The mangled names of a unit's kernels, from its newest machine code, or else its PTX. Throws InputError.
std::set<std::string> kernel_symbols(std::span<const CodeImage> unit);

}  // namespace coalesce
