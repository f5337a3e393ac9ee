#pragma once

#include <functional>
#include <span>

#include "recording/recording.hpp"

namespace coalesce {

// Adds the lines that let a fix be written in the source's own names: for each global access the head of
// its kernel and the statements behind its index, and the first line of each struct. `lines_of` gives a
// file's lines, or none if they cannot be trusted.
void add_source_context(Recording& recording,
                        const std::function<std::span<const std::string>(const std::string&)>& lines_of);

}  // namespace coalesce
