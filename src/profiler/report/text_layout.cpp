#include "report/text_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>

namespace coalesce {

std::string wrapped(const std::string& lead, const std::string& text) {
  const std::size_t room = terminal_width - std::min(lead.size(), terminal_width / 2);
  std::string out;
  std::istringstream lines(text);
  for (std::string rest; std::getline(lines, rest);) {
    do {
      const std::size_t space = rest.size() <= room ? rest.size() : rest.rfind(' ', room);
      const std::size_t cut = space == std::string::npos || space == 0 ? std::min(room, rest.size()) : space;
      out += (out.empty() ? lead : std::string(lead.size(), ' ')) + rest.substr(0, cut) + '\n';
      rest.erase(0, rest.find_first_not_of(' ', cut));
    } while (!rest.empty());
  }
  return out;
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t gap = 2;
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size() + (column == 0 ? 0 : gap));
    }
  }
  const std::size_t figures = std::accumulate(widths.begin() + 1, widths.end(), std::size_t{0});
  widths[0] = std::min(widths[0], terminal_width - std::min(figures, terminal_width));
  std::string out;
  for (const auto& row : rows) {
    out += row[0].size() > widths[0] ? row[0] + '\n' + std::string(widths[0], ' ')
                                     : fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t column = 1; column < row.size(); ++column)
      out += fmt::format("{:>{}}", row[column], widths[column]);
    out += '\n';
  }
  return out;
}

}  // namespace coalesce
