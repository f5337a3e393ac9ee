#include "report/text_layout.hpp"

#include <algorithm>
#include <numeric>
#include <sstream>

#include "report/printable.hpp"

namespace coalesce {

std::string wrapped(const std::string& lead, const std::string& text) {
  const std::size_t room = terminal_width - std::min(lead.size(), terminal_width / 2);
  std::string out;
  std::istringstream lines(printable(text));
  for (std::string line; std::getline(lines, line);) {
    std::string_view rest = line;
    do {
      const std::size_t fits = bytes_within(rest, room);
      const std::size_t space = fits == rest.size() ? fits : rest.rfind(' ', fits);
      const std::size_t cut = space == std::string::npos || space == 0 ? fits : space;
      out.append(out.empty() ? lead : std::string(lead.size(), ' ')).append(rest.substr(0, cut)) += '\n';
      rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ', cut)));
    } while (!rest.empty());
  }
  return out;
}

std::string table(std::vector<std::vector<std::string>> rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable_line(row[column]);
      widths[column] = std::max(widths[column], display_width(row[column]));
    }
  }
  // Figures lie one space apart, and two while there is room.
  const std::size_t figures = std::accumulate(widths.begin() + 1, widths.end(), widths.size() - 1);
  const std::size_t room = terminal_width - std::min(figures, terminal_width);
  widths[0] = std::min(widths[0], room);
  for (std::size_t column = 1; column < widths.size(); ++column)
    widths[column] += column <= room - widths[0] ? 2 : 1;
  std::string out;
  for (const auto& row : rows) {
    const std::size_t name = display_width(row[0]);
    out += name > widths[0] ? wrapped("", row[0]) + std::string(widths[0], ' ')
                            : row[0] + std::string(widths[0] - name, ' ');
    for (std::size_t column = 1; column < row.size(); ++column)
      out.append(widths[column] - display_width(row[column]), ' ').append(row[column]);
    out += '\n';
  }
  return out;
}

}  // namespace coalesce
