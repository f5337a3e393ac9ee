#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "recording/access_profile.hpp"

namespace coalesce {

// A header of the system, the toolkit or this project, which the user would not edit.
bool is_library_file(std::string_view path);

// Whether a chain of inlined frames passes through the file whose path ends in `ending`.
bool passes_through(const std::vector<SourceLocation>& chain, std::string_view ending);

// Of a chain of inlined frames (innermost first), the line to show: the deepest one in the file of the
// user's outermost function.
std::optional<SourceLocation> user_line(const std::vector<SourceLocation>& chain);

}  // namespace coalesce
