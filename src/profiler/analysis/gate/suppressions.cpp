#include "analysis/gate/suppressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "common/input_limits.hpp"
#include "recording/input_error.hpp"
#include "recording/text_file.hpp"

namespace coalesce {
namespace {

std::string without_margins(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

Suppression parse_suppression(const std::string& line) {
  // A bare # may be part of a lambda's name.
  const std::size_t mark = std::min(line.find(" #"), line.find("\t#"));
  Suppression suppression{without_margins(line.substr(0, mark)),
                          mark == std::string::npos ? "" : without_margins(line.substr(mark + 2))};
  if (suppression.reason.empty())
    throw InputError(fmt::format("'{0}' has no reason; write '{0}  # why it may fail'", suppression.pattern));
  suppression.filter = std::make_shared<const KernelFilter>(suppression.pattern);
  return suppression;
}

}  // namespace

bool Suppression::matches(const KernelResult& kernel) const {
  return filter->matches(kernel.symbol) || filter->matches(kernel.label);
}

std::vector<Suppression> load_suppressions(const std::filesystem::path& file) {
  std::vector<Suppression> suppressions;
  std::size_t number = 0;
  try {
    const std::string text = read_text_file(file, common::limits::suppressions_mebibytes);
    if (text.find('\0') != std::string::npos) throw InputError("it is not a text file in UTF-8");
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line, text.find('\n') == std::string::npos ? '\r' : '\n');) {
      ++number;
      std::erase(line, '\r');
      // Text pasted from a web page has no-break spaces.
      for (std::size_t at = 0; (at = line.find("\xC2\xA0", at)) != std::string::npos;)
        line.replace(at, 2, " ");
      line = without_margins(line);
      if (!line.empty() && line.front() != '#') suppressions.push_back(parse_suppression(line));
      common::require_within(suppressions.size(), common::limits::suppressions, "suppressions");
    }
  } catch (const std::runtime_error& error) {
    throw InputError(number == 0 ? fmt::format("cannot read {}: {}", file.string(), error.what())
                                 : fmt::format("{}:{}: {}", file.string(), number, error.what()));
  }
  return suppressions;
}

}  // namespace coalesce
