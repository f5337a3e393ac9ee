#include "analysis/source/operands.hpp"

#include <algorithm>

namespace coalesce {

WordSpan divisor_at(WordSpan words, std::size_t sign) {
  const std::size_t first = sign + 1 < words.size() && words[sign + 1] == "=" ? sign + 2 : sign + 1;
  std::size_t end = first;
  while (end < words.size() &&
         (is_among(words[end], {"(", "[", "."}) || end == first || words[end - 1] == "."))
    end = (is_among(words[end], {"(", "["}) ? closing(words, end) : end) + 1;
  return words.subspan(first, std::min(end, words.size()) - first);
}

WordSpan dividend_at(WordSpan words, std::size_t sign) {
  for (std::size_t open = 0; open + 1 < sign; ++open) {
    if (words[open] == "(" && closing(words, open) + 1 == sign) return words.subspan(open, sign - open);
  }
  return words.first(sign).last(std::min<std::size_t>(sign, 1));
}

bool is_in_capitals(std::string_view name) {
  return std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace coalesce
