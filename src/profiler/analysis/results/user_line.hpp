#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "common/ownership.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

using common::is_library_file;

// Whether a chain of inlined frames passes through the file whose path ends in `ending`.
bool passes_through(const std::vector<SourceLocation>& chain, std::string_view ending);

// Of a chain of inlined frames (innermost first), the line to show: the deepest one in the file of the
// user's outermost function.
std::optional<SourceLocation> user_line(const std::vector<SourceLocation>& chain);

}  // namespace coalesce
