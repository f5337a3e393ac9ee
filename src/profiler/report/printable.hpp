#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Names, paths and source text come from other people's files, and may hold any bytes.
namespace coalesce {

// Valid UTF-8 that cannot move a cursor or reorder a line: other bytes become U+FFFD, and tabs spaces. Line
// feeds stay.
std::string printable(std::string_view text);

// The same on one line.
std::string printable_line(std::string_view text);

// These take printable text.
std::size_t display_width(std::string_view text);
std::size_t bytes_within(std::string_view text, std::size_t columns);
std::string shortened(const std::string& text, std::size_t columns);

}  // namespace coalesce
