#include "cli/suggestion.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>

namespace coalesce {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i)
      diagonal = std::exchange(
          row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)}));
  }
  return row.back();
}

std::string_view without_dashes(std::string_view word) {
  return word.substr(std::min(word.size(), word.find_first_not_of('-')));
}

}  // namespace

std::string suggestion(const std::string& typed, const std::vector<std::string>& known) {
  const std::string_view word = without_dashes(typed);
  std::string closest;
  std::size_t fewest_edits = word.size() < 4 ? 2 : 3;
  for (const std::string& candidate : known) {
    const std::string_view name = without_dashes(candidate);
    const std::size_t edits = word.size() > 2 && name.starts_with(word) ? 1 : edit_distance(word, name);
    if (edits >= fewest_edits) continue;
    fewest_edits = edits;
    closest = candidate;
  }
  return closest.empty() ? "" : "; did you mean " + closest + "?";
}

}  // namespace coalesce
