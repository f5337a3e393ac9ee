#pragma once

#include <string>
#include <vector>

#include "recording/access_profile.hpp"

// How counts, names and places read in a sentence.
namespace coalesce {

std::string counted(std::uint64_t count, const std::string& noun);      // "1 rank", "4 ranks"
std::string some_of(std::vector<std::string> names, std::size_t most);  // "a, b and 4 more"
std::string location_text(const SourceLocation& location);              // the file's name alone

// "app.cu:12, 71-74, util.cuh:5", with at most `most` ranges.
std::string locations_text(std::vector<SourceLocation> lines, std::size_t most);

// In backquotes, since a variable called `in` or `a` would pass for a word of the sentence.
std::string as_code(const std::string& name);
std::vector<std::string> as_code(std::vector<std::string> names);

}  // namespace coalesce
