#include "fix/expected_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

namespace coalesce {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// A fix is meant to change times and rates, even those that are printed too coarsely to vary.
bool starts_with_unit_of_speed(std::string_view text) {
  static const std::set<std::string, std::less<>> units{
      "s",    "ms",     "us",      "ns",           "sec",          "secs",   "msec",     "usec",
      "gb/s", "gib/s",  "seconds", "milliseconds", "microseconds", "mb/s",   "tb/s",     "gflop/s",
      "fps",  "gflops", "tflops",  "mflops",       "tflop/s",      "cycles", "\xc2\xb5s"};
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t([")));
  std::string word(text.substr(0, text.find_first_of(" \t\r)],.;")));
  std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
  return units.contains(word);
}

}  // namespace

ExpectedOutput::Lines ExpectedOutput::parse(const std::string& output) {
  Lines lines;
  std::istringstream stream(output);
  for (std::string text; std::getline(stream, text);) {
    std::string shape;
    std::vector<std::optional<std::string>> numbers;
    for (std::size_t at = 0; at < text.size();) {
      if (!is_digit(text[at]) && (text[at] != '-' || !is_digit(text[at + 1]))) {
        // Columns move with the width of their numbers.
        if (std::isspace(static_cast<unsigned char>(text[at])) == 0) shape += text[at];
        ++at;
        continue;
      }
      char* end = nullptr;
      std::strtod(&text[at], &end);
      const std::string number(&text[at], end);
      at += number.size();
      const bool is_timing = starts_with_unit_of_speed(std::string_view(text).substr(at));
      numbers.push_back(is_timing ? std::nullopt : std::optional(number));
      shape += '\n';
    }
    if (!shape.empty()) lines[shape].push_back({text, std::move(numbers)});
  }
  return lines;
}

ExpectedOutput::ExpectedOutput(const std::vector<std::string>& runs) : lines_(parse(runs.front())) {
  for (const std::string& run : runs) {
    Lines other = parse(run);
    const std::size_t shapes = std::max(lines_.size(), other.size());
    std::erase_if(lines_,
                  [&](const auto& entry) { return other[entry.first].size() != entry.second.size(); });
    has_irregular_lines_ |= lines_.size() != shapes;
    ignore_numbers_unlike(run);
  }
}

void ExpectedOutput::ignore_numbers_unlike(const std::string& profiled_run) {
  Lines other = parse(profiled_run);
  for (auto& [shape, lines] : lines_) {
    const std::vector<Line>& others = other[shape];
    if (others.size() != lines.size()) continue;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      for (std::size_t n = 0; n < lines[i].numbers.size(); ++n) {
        if (lines[i].numbers[n] != others[i].numbers[n]) lines[i].numbers[n].reset();
      }
    }
  }
}

std::size_t ExpectedOutput::compared_lines() const {
  std::size_t count = 0;
  for (const auto& [shape, lines] : lines_) {
    count += static_cast<std::size_t>(std::ranges::count_if(lines, [](const Line& line) {
      return line.numbers.empty() ||
             std::ranges::any_of(line.numbers, [](const auto& number) { return number.has_value(); });
    }));
  }
  return count;
}

std::string ExpectedOutput::difference_from(const std::string& output) const {
  const auto agrees = [](const auto& expected, const auto& found) { return !expected || expected == found; };
  Lines found = parse(output);
  for (const auto& [shape, lines] : lines_) {
    const std::vector<Line>& others = found[shape];
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (i == others.size()) return fmt::format("it no longer prints '{}'", lines[i].text);
      if (!std::ranges::equal(lines[i].numbers, others[i].numbers, agrees))
        return fmt::format("it prints '{}' in place of '{}'", others[i].text, lines[i].text);
    }
  }
  for (const auto& [shape, others] : found) {
    const auto known = lines_.find(shape);
    if (known == lines_.end() ? !has_irregular_lines_ : others.size() > known->second.size())
      return fmt::format("it also prints '{}'", others.back().text);
  }
  return "";
}

}  // namespace coalesce
