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

}  // namespace coalesce
