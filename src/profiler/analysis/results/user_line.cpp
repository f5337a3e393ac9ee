#include "analysis/results/user_line.hpp"

#include <algorithm>

namespace coalesce {

bool passes_through(const std::vector<SourceLocation>& chain, std::string_view ending) {
  return std::ranges::any_of(chain,
                             [&](const SourceLocation& frame) { return frame.file.ends_with(ending); });
}

std::optional<SourceLocation> user_line(const std::vector<SourceLocation>& chain) {
  if (chain.empty()) return std::nullopt;
  const auto outermost = std::find_if(
      chain.rbegin(), chain.rend(), [](const SourceLocation& frame) { return !is_library_file(frame.file); });
  if (outermost == chain.rend()) return chain.back();
  return *std::ranges::find(chain, outermost->file, &SourceLocation::file);
}

}  // namespace coalesce
