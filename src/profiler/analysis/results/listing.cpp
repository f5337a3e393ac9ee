#include "analysis/results/listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

namespace coalesce {

std::string counted(std::uint64_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string some_of(std::vector<std::string> names, std::size_t most) {
  const std::string more = names.size() > most ? fmt::format(" and {} more", names.size() - most) : "";
  names.resize(std::min(names.size(), most));
  return fmt::format("{}{}", fmt::join(names, ", "), more);
}

std::string location_text(const SourceLocation& location) {
  return fmt::format("{}:{}", std::filesystem::path(location.file).filename().string(), location.line);
}

std::string locations_text(std::vector<SourceLocation> lines, std::size_t most) {
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < lines.size(); first = ++last) {
    while (last + 1 < lines.size() &&
           lines[last + 1] == SourceLocation{lines[first].file, lines[last].line + 1})
      ++last;
    const bool follows_in_file = first > 0 && lines[first - 1].file == lines[first].file;
    ranges.push_back(follows_in_file ? std::to_string(lines[first].line) : location_text(lines[first]));
    if (last > first) ranges.back() += fmt::format("-{}", lines[last].line);
  }
  const std::size_t more = ranges.size() - std::min(ranges.size(), most);
  return some_of(std::move(ranges), most) + (more == 0 ? "" : more == 1 ? " place" : " places");
}

std::string as_code(const std::string& name) { return name.empty() ? "" : "`" + name + "`"; }

std::vector<std::string> as_code(std::vector<std::string> names) {
  for (std::string& name : names) name = as_code(name);
  return names;
}

}  // namespace coalesce
