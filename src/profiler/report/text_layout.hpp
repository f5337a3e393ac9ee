#pragma once

#include <string>
#include <vector>

// Both make their text printable.
namespace coalesce {

constexpr std::size_t terminal_width = 80;

// `text` broken at spaces to fit the terminal, after `lead` on the first line and as many spaces on the rest.
std::string wrapped(const std::string& lead, const std::string& text);

// The first row is the heading. The first column is set left and the rest right; a name too long for its
// column gets a line of its own.
std::string table(std::vector<std::vector<std::string>> rows);

}  // namespace coalesce
