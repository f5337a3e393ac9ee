#include "check/driver/size_guard.hpp"

#include <fmt/format.h>

#include "check/core/source_text.hpp"
#include "check/driver/check_project.hpp"

namespace check {

Sizes measure_sizes(const std::vector<Unit>& units, Settings settings) {
  settings.every_view = true;
  return check_project(units, settings, {}).sizes;
}

std::string changed_size(const Sizes& before, const Sizes& after) {
  for (const auto& [place, size] : before) {
    const auto now = after.find(place);
    if (now == after.end() || now->second == size) continue;
    const auto& [file, index, view, key] = place;
    return fmt::format("'{}' would go from {} to {} bytes in the {} view of '{}'",
                       key.substr(0, key.find('@')), size, now->second, view.name(), display_path(file));
  }
  return "";
}

}  // namespace check
