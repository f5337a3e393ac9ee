#include "compare/expected_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <sstream>

namespace coalesce {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool has_letter(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return std::isalpha(c) != 0; });
}

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

// A fix is meant to change times and rates, even those that are printed too coarsely to vary.
// Returns where the unit ends in `text`, or 0 if that does not start with one.
std::size_t end_of_unit_of_speed(std::string_view text) {
  static const std::set<std::string, std::less<>> units{
      "s",    "ms",     "us",      "ns",           "sec",          "secs",   "msec",     "usec",
      "gb/s", "gib/s",  "seconds", "milliseconds", "microseconds", "mb/s",   "tb/s",     "gflop/s",
      "fps",  "gflops", "tflops",  "mflops",       "tflop/s",      "cycles", "\xc2\xb5s"};
  constexpr std::size_t longest_unit = 16;
  if (text.starts_with(',')) return 0;
  const std::size_t start = text.find_first_not_of(" \t([");
  if (start == std::string_view::npos || is_digit(text[start]) || text[start] == '-') return 0;
  std::string_view word = text.substr(start, longest_unit);
  word = word.substr(0, word.find_first_of(" \t\r)],.;"));
  return units.contains(in_lower_case(word)) ? start + word.size() : 0;
}

bool speaks_of_speed(const std::string& words) {
  constexpr std::array signs{"time",      "elapsed", "took", "duration", "latency", "speed", "throughput",
                             "bandwidth", "flop",    "perf", "fps",      "/s",      "sec",   "(ms)"};
  const std::string lower = in_lower_case(words);
  return std::ranges::any_of(signs, [&](const char* sign) { return lower.find(sign) != std::string::npos; });
}

// For each column that a table's heading names, whether it holds times or rates.
std::vector<bool> columns_of_speed(const std::string& heading) {
  std::vector<bool> columns;
  std::string cell;
  for (const char c : heading + '|') {
    const bool ends_cell = c == '|' || c == ',' || c == '\t' || (c == ' ' && cell.ends_with(' '));
    if (ends_cell && has_letter(cell)) columns.push_back(speaks_of_speed(cell));
    cell += c;
    if (ends_cell) cell.clear();
  }
  return columns;
}

// Its hours and minutes are the same in runs that follow each other, and not in a later one.
bool is_in_time_of_day(std::string_view line, std::size_t at) {
  constexpr std::string_view form = "00:00:00";
  const auto fits = [](char wanted, char found) { return wanted == ':' ? found == ':' : is_digit(found); };
  for (std::size_t back = 0; back < form.size() && back <= at; back += sizeof "00") {
    if (std::ranges::equal(form, line.substr(at - back, form.size()), fits)) return true;
  }
  return false;
}

// As %p prints one of the heap, the stack or the GPU.
bool is_address(std::string_view number) {
  return number.size() == sizeof "0x7f0000000000" - 1 && number.starts_with("0x") && number[2] >= '5' &&
         number[2] <= '7';
}

// One that no double can hold counts as infinite.
std::pair<double, std::string_view> number_at(const std::string& line, std::size_t at) {
  const std::size_t first = line[at] == '-' ? at + 1 : at;
  const bool is_hex = line[first] == '0' && (line[first + 1] == 'x' || line[first + 1] == 'X') &&
                      std::isxdigit(static_cast<unsigned char>(line[first + 2])) != 0;
  double size = INFINITY;
  const char* end = std::from_chars(&line[is_hex ? first + 2 : first], line.data() + line.size(), size,
                                    is_hex ? std::chars_format::hex : std::chars_format::general)
                        .ptr;
  return {first == at ? size : -size, {&line[at], end}};
}

double last_place_of(std::string_view number) {
  const std::size_t exponent = std::min({number.find('e'), number.find('E'), number.size()});
  const std::size_t point = std::min(number.find('.'), exponent - 1);
  if (std::min(number.find('x'), number.find('X')) != std::string_view::npos || point + 1 == number.size())
    return 0;
  const double power =
      exponent < number.size() ? std::strtod(std::string(number.substr(exponent + 1)).c_str(), nullptr) : 0;
  return std::pow(10, power - static_cast<double>(exponent - point - 1));
}

std::string shortened(const std::string& line) {
  constexpr std::size_t longest = 200;
  return line.size() <= longest ? line : line.substr(0, longest) + "...";
}

}  // namespace

void ExpectedText::Number::take_in(const Number& seen) {
  varies |= seen.spelling != spelling;
  is_rising &= seen.low >= high && seen.last_place == 0;
  low = std::min(low, seen.low);
  high = std::max(high, seen.high);
}

ExpectedText::Lines ExpectedText::parse(const std::string& text) {
  Lines lines;
  std::vector<bool> columns;  // of the table that is being read
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    std::string words;
    std::vector<Number> numbers;
    for (std::size_t at = 0; at < line.size();) {
      if (!is_digit(line[at]) && (line[at] != '-' || !is_digit(line[at + 1]))) {
        // Columns move with the width of their numbers.
        if (std::isspace(static_cast<unsigned char>(line[at])) == 0) words += line[at];
        ++at;
        continue;
      }
      const auto [value, spelt] = number_at(line, at);
      // A shorter time may be printed in a smaller unit, so the unit is not among the words.
      const std::size_t unit = end_of_unit_of_speed(std::string_view(line).substr(at + spelt.size()));
      const bool is_left_out = unit > 0 || is_address(spelt) || is_in_time_of_day(line, at);
      numbers.push_back(
          {std::hash<std::string_view>()(spelt), value, value, last_place_of(spelt), is_left_out});
      at += spelt.size() + unit;
      words += '\n';
    }
    if (numbers.empty() && has_letter(words)) {
      columns = columns_of_speed(line);
    } else if (!numbers.empty() && !has_letter(words) && numbers.size() == columns.size()) {
      for (std::size_t n = 0; n < numbers.size(); ++n) numbers[n].is_headed_as_speed = columns[n];
    } else if (!numbers.empty()) {
      columns.clear();
    }
    if (!words.empty()) lines[words].push_back({std::move(line), std::move(numbers)});
  }
  return lines;
}

ExpectedText::ExpectedText(const std::string& first_run) : lines_(parse(first_run)) {
  for (const auto& [words, lines] : lines_) runs_with_[words] = 1;
}

void ExpectedText::learn(const std::string& plain_run) {
  ++runs_;
  const Lines other = parse(plain_run);
  for (const auto& [words, lines] : other) ++runs_with_[words];
  std::erase_if(lines_, [&](const auto& entry) {
    return !other.contains(entry.first) || other.at(entry.first).size() != entry.second.size();
  });
  for (auto& [words, lines] : lines_) {
    const bool is_about_speed = speaks_of_speed(words);
    const std::vector<Line>& others = other.at(words);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      for (std::size_t n = 0; n < lines[i].numbers.size(); ++n) {
        Number& number = lines[i].numbers[n];
        number.take_in(others[i].numbers[n]);
        number.is_left_out |= number.varies && (is_about_speed || number.is_headed_as_speed);
      }
    }
  }
}

void ExpectedText::learn_timings(const std::string& slowed_run) {
  constexpr double rounding_share = 1e-4;
  Lines other = parse(slowed_run);
  for (auto& [words, lines] : lines_) {
    const std::vector<Line>& others = other[words];
    if (others.size() != lines.size()) continue;
    const std::vector<double> spreads = spreads_of(lines);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      for (std::size_t n = 0; n < spreads.size(); ++n) {
        Number& number = lines[i].numbers[n];
        const Number& seen = others[i].numbers[n];
        if (agrees(number, seen, spreads[n], {})) continue;
        // A sum that seldom varies may have done so here.
        number.is_left_out =
            speaks_of_speed(words) || !agrees(number, seen, spreads[n], {.share = rounding_share});
        number.take_in(seen);
      }
    }
  }
}

bool ExpectedText::is_compared(const Number& number) {
  return !number.is_left_out && !(number.varies && number.is_rising);
}

// For each place in these lines, the widest range that was seen, as a share of the number.
std::vector<double> ExpectedText::spreads_of(const std::vector<Line>& lines) {
  std::vector<double> spreads(lines.front().numbers.size());
  for (const Line& line : lines) {
    for (std::size_t n = 0; n < spreads.size(); ++n) {
      const Number& number = line.numbers[n];
      if (!is_compared(number) || number.high == number.low) continue;
      spreads[n] = std::max(spreads[n], (number.high - number.low) / std::max(-number.low, number.high));
    }
  }
  return spreads;
}

bool ExpectedText::agrees(const Number& expected, const Number& found, double spread, const Slack& slack) {
  // A few runs show only part of the spread.
  constexpr double margin = 10;
  if (!is_compared(expected) || found.spelling == expected.spelling) return true;
  if (expected.varies && slack.frees_varying_numbers) return true;
  const double last_place = std::max(expected.last_place, found.last_place);
  const bool may_round = last_place > 0 && slack.share > 0;
  if (spread == 0 && !may_round) return false;
  const double magnitude = std::max(-expected.low, expected.high);
  const double room =
      std::max(margin * spread * magnitude, may_round ? slack.share * magnitude + slack.floor : 0) +
      1.5 * last_place;
  return found.low >= expected.low - room && found.high <= expected.high + room;
}

bool ExpectedText::varies() const {
  return runs_with_.size() > lines_.size() || std::ranges::any_of(lines_, [](const auto& entry) {
           return std::ranges::any_of(spreads_of(entry.second), [](double spread) { return spread > 0; });
         });
}

std::size_t ExpectedText::compared_lines() const {
  std::size_t count = 0;
  for (const auto& [words, lines] : lines_) {
    count += static_cast<std::size_t>(std::ranges::count_if(lines, [](const Line& line) {
      return line.numbers.empty() || std::ranges::any_of(line.numbers, is_compared);
    }));
  }
  return count;
}

bool ExpectedText::has_computed_numbers() const {
  constexpr std::size_t many_numbers = 64;
  constexpr double many_digits = 1e4;
  std::size_t count = 0;
  for (const auto& [words, lines] : lines_) {
    for (const Line& line : lines) {
      for (const Number& number : line.numbers) {
        if (!is_compared(number) || number.varies) continue;
        const double digits =
            number.last_place > 0 ? std::round(std::abs(number.low) / number.last_place) : 0;
        if (++count >= many_numbers || (digits >= many_digits && std::fmod(digits, 100) != 0)) return true;
      }
    }
  }
  return false;
}

std::string ExpectedText::difference_from(const std::string& text, const Slack& slack,
                                          const std::string& verb) const {
  Lines found = parse(text);
  for (const auto& [words, lines] : lines_) {
    const std::vector<Line>& others = found[words];
    const std::vector<double> spreads = spreads_of(lines);
    if (others.size() < lines.size())
      return fmt::format("no longer {} '{}'", verb, shortened(lines[others.size()].text));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      for (std::size_t n = 0; n < spreads.size(); ++n) {
        if (!agrees(lines[i].numbers[n], others[i].numbers[n], spreads[n], slack))
          return fmt::format("{} '{}' in place of '{}'", verb, shortened(others[i].text),
                             shortened(lines[i].text));
      }
    }
    if (others.size() > lines.size()) return fmt::format("also {} '{}'", verb, shortened(others.back().text));
  }
  // Where every run has some lines of its own, such as a random name, this one may have as many.
  const auto is_of_one_run = [](const auto& entry) { return entry.second == 1; };
  std::size_t own_lines =
      runs_ > 1 ? static_cast<std::size_t>(std::ranges::count_if(runs_with_, is_of_one_run)) / runs_ : 0;
  for (const auto& [words, others] : found) {
    if (runs_with_.contains(words)) continue;
    if (own_lines-- == 0) return fmt::format("also {} '{}'", verb, shortened(others.back().text));
  }
  return "";
}

}  // namespace coalesce
