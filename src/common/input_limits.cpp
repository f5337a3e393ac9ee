#include "common/input_limits.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <vector>

namespace common {
namespace {

// Each takes the place of the opening character, and gives that of the closing one, or the text's size.
std::size_t end_of_json_string(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
  return at;
}

std::size_t end_of_bracket_expression(std::string_view text, std::size_t at) {
  at += text.substr(at).starts_with("[^") ? 2 : 1;
  // A ] stands for itself in the first place, and ends only the class in [:alpha:] and its kin.
  for (const std::size_t first = at; at < text.size() && (text[at] != ']' || at == first); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair == "[:" || pair == "[." || pair == "[=")
      at = std::min(text.find(std::string{pair[1], ']'}, at + 2), text.size()) + 1;
  }
  return std::min(at, text.size());
}

std::size_t end_of_escape(std::string_view text, std::size_t at) {
  // glibc accepts these, though POSIX does not, and can overflow its stack on them.
  if (text.substr(at + 1, 1).find_first_of("123456789") == 0)
    throw std::runtime_error("it has a back-reference");
  return at + 1;
}

// The copies that "3", "2,5" or "4," between braces make of what they follow.
std::size_t copies_for(std::string_view bounds) {
  std::size_t number = 0, most = 1;
  for (const char c : bounds) {
    number = c >= '0' && c <= '9' ? std::min(number * 10 + (c - '0'), limits::regex_characters) : 0;
    most = std::max(most, number);
  }
  return most + (bounds.ends_with(',') ? 1 : 0);
}

struct RegexSize {
  std::size_t characters = 0, operators = 0;
};

}  // namespace

void require_within(std::size_t amount, std::size_t limit, const char* unit) {
  if (amount > limit)
    throw std::runtime_error("it has more than the limit of " + std::to_string(limit) + " " + unit);
}

void require_size(std::size_t bytes, std::size_t most_mebibytes) {
  if (bytes > most_mebibytes << 20U)
    throw std::runtime_error("it is larger than the limit of " + std::to_string(most_mebibytes) + " MiB");
}

void require_nesting(std::size_t levels) {
  if (levels > limits::nesting)
    throw std::runtime_error("it nests deeper than the limit of " + std::to_string(limits::nesting) +
                             " levels");
}

std::string read_input(const std::filesystem::path& file, std::size_t most_mebibytes) {
  std::error_code not_regular;
  if (std::filesystem::is_directory(file, not_regular)) throw std::runtime_error("it is a folder");
  std::ifstream in(file, std::ios::binary);
  if (!in) throw std::runtime_error(std::strerror(errno));
  std::string bytes;
  if (const std::uintmax_t size = std::filesystem::file_size(file, not_regular); !not_regular) {
    require_size(size, most_mebibytes);
    bytes.reserve(size);
  }
  std::array<char, 1U << 16U> block{};
  while (in.read(block.data(), block.size()) || in.gcount() > 0) {
    require_size(bytes.size() + static_cast<std::size_t>(in.gcount()), most_mebibytes);
    bytes.append(block.data(), static_cast<std::size_t>(in.gcount()));
  }
  if (in.bad()) throw std::runtime_error(std::strerror(errno));
  return bytes;
}

void require_json_within(std::string_view text, const JsonLimits& most) {
  require_size(text.size(), most.mebibytes);
  std::size_t levels = 0, objects = 0, values = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    switch (text[at]) {
      case '"': at = end_of_json_string(text, at); break;
      case '{': require_within(++objects, most.objects, "objects"); [[fallthrough]];
      case '[': require_nesting(++levels); [[fallthrough]];
      case ',': require_within(++values, most.values, "values"); break;
      case '}':
      case ']': levels -= levels > 0 ? 1 : 0; break;
      default: break;
    }
  }
}

void require_regex_within_limits(std::string_view pattern) {
  RegexSize whole, before_last;  // the latter without the item that a repeat would copy
  std::vector<RegexSize> before_groups;
  const auto repeat_last = [&](std::size_t copies) {
    whole.characters += (whole.characters - before_last.characters) * (copies - 1);
    whole.operators += (whole.operators - before_last.operators) * (copies - 1) + copies;
  };
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '*' || c == '?' || c == '+') {
      repeat_last(c == '+' ? 2 : 1);
    } else if (c == '{') {
      const std::size_t end = std::min(pattern.find('}', at), pattern.size());
      repeat_last(copies_for(pattern.substr(at, end - at)));
      at = end;
    } else if (c == ')' && !before_groups.empty()) {
      before_last = before_groups.back();
      before_groups.pop_back();
    } else {
      before_last = whole;
      if (c == '(') before_groups.push_back(whole);
      if (c == '[') at = end_of_bracket_expression(pattern, at);
      if (c == '\\') at = end_of_escape(pattern, at);
      ++(std::string_view("(|^$").find(c) != std::string_view::npos ? whole.operators : whole.characters);
    }
    require_nesting(before_groups.size());
    require_within(whole.characters, limits::regex_characters, "characters, with its repeats written out");
    require_within(whole.operators, limits::regex_operators, "operators, with its repeats written out");
  }
}

}  // namespace common
