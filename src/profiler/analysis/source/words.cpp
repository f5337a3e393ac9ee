#include "analysis/source/words.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace coalesce {
namespace {

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

}  // namespace

bool is_name(std::string_view word) { return is_word_character(word[0]) && (word[0] < '0' || word[0] > '9'); }
bool names_block_size(std::string_view word) {
  constexpr std::array parts{"BLOCK", "THREAD", "TPB", "lockSize", "lock_size", "erBlock", "er_block"};
  return std::ranges::any_of(parts,
                             [&](const char* part) { return word.find(part) != std::string_view::npos; });
}
bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}
bool has_word(WordSpan words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

Words words_in(std::string_view line) {
  Words words;
  line = line.substr(0, std::min(line.find("//"), line.find("/*")));
  for (std::size_t at = 0, end = 1; at < line.size(); at = end++) {
    while (is_word_character(line[at]) && end < line.size() && is_word_character(line[end])) ++end;
    if (std::isspace(static_cast<unsigned char>(line[at])) == 0) words.push_back(line.substr(at, end - at));
  }
  return words;
}

std::string text_of(WordSpan words) {
  return words.empty() ? "" : std::string(words.front().begin(), words.back().end());
}

std::string_view device_function_in(WordSpan line) {
  const auto mark = std::ranges::find(line, "__device__");
  const auto open = std::find(mark, line.end(), "(");
  const bool is_variable = std::find(mark, open, "=") != open;
  return open == line.end() || is_variable || open[-1].starts_with("__") || !is_name(open[-1]) ? ""
                                                                                               : open[-1];
}

std::size_t closing(WordSpan words, std::size_t open) {
  const std::string_view closer = words[open] == "["   ? "]"
                                  : words[open] == "(" ? ")"
                                  : words[open] == "{" ? "}"
                                                       : ">";
  int depth = 0;
  for (std::size_t at = open; at < words.size(); ++at) {
    depth += words[at] == words[open] ? 1 : words[at] == closer ? -1 : 0;
    if (depth == 0) return at;
  }
  return words.size();
}

std::vector<WordSpan> split_at(WordSpan words, std::string_view sign) {
  std::vector<WordSpan> parts;
  std::size_t start = 0;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == sign) {
      parts.push_back(words.subspan(start, at - start));
      start = at + 1;
    } else if (is_among(words[at], {"(", "["})) {
      at = closing(words, at);
    }
  }
  parts.push_back(words.subspan(start));
  return parts;
}

}  // namespace coalesce
