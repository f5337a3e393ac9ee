#include "session/source_excerpt.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "analysis/source/words.hpp"

namespace coalesce {
namespace {

// Lines are counted from 0 here.
class Excerpt {
 public:
  explicit Excerpt(std::span<const std::string> lines) : text_(lines) {
    for (const std::string& line : lines) words_.push_back(words_in(line));
  }

  void keep_function_around(std::size_t line) {
    std::ptrdiff_t depth = 0;
    for (std::size_t at = head_above(line); at < std::min(words_.size(), line + farthest); ++at) {
      keep(at);
      depth += std::ranges::count(words_[at], "{") - std::ranges::count(words_[at], "}");
      if (at >= line && depth <= 0 && (has_word(words_[at], "}") || has_word(words_[at], ";"))) break;
    }
  }

  // A helper that makes no access may still be where the time goes.
  void keep_callees() {
    for (std::size_t known = 0; std::exchange(known, kept_.size()) < kept_.size();) {
      for (std::size_t at = 0; at < words_.size(); ++at) {
        if (!kept_.contains(number_of(at)) && named_.contains(device_function_in(words_[at])))
          keep_function_around(at);
      }
    }
  }

  // One constant can be made of others, so it goes on until there are no more.
  void keep_definitions() {
    for (std::size_t known = 0; std::exchange(known, kept_.size()) < kept_.size();) {
      for (std::size_t at = 0; at < words_.size(); ++at) {
        if (kept_.contains(number_of(at))) continue;
        if (has_word(words_[at], "__shared__") && declares_named(words_[at])) keep(at);
        if (!defines_extent(words_[at], text_[at])) continue;
        keep(at);
        in_brackets_.insert(words_[at].begin(), words_[at].end());
      }
    }
  }

  const std::set<std::uint32_t>& kept() const { return kept_; }

 private:
  static constexpr std::size_t farthest = 400;  // lines from an access

  static std::uint32_t number_of(std::size_t line) { return static_cast<std::uint32_t>(line + 1); }

  // Where a macro hides __global__ or __device__, the head is the nearest line with a name in its first
  // column.
  std::size_t head_above(std::size_t line) const {
    std::optional<std::size_t> unindented;
    for (std::size_t above = 0; above <= std::min(line, farthest); ++above) {
      const std::size_t at = line - above;
      if (has_word(words_[at], "__global__") || has_word(words_[at], "__device__")) return at;
      if (at < line && text_[at].starts_with('}')) break;
      if (!unindented && !text_[at].empty() && is_name(text_[at])) unindented = at;
    }
    return unindented.value_or(line);
  }

  void keep(std::size_t line) {
    if (!kept_.insert(number_of(line)).second) return;
    int depth = 0;
    for (const std::string_view word : words_[line]) {
      depth += word == "[" ? 1 : word == "]" ? -1 : 0;
      named_.insert(word);
      if (depth > 0) in_brackets_.insert(word);
    }
  }

  bool declares_named(WordSpan words) const {
    const auto is_named = [&](std::string_view name, std::string_view next) {
      return is_name(name) && is_among(next, {"[", ",", ";"}) && named_.contains(name);
    };
    return std::ranges::adjacent_find(words, is_named) != words.end();
  }

  bool defines_extent(WordSpan words, const std::string& line) const {
    if (has_word(words, "\"")) return false;
    if (words.size() > 3 && words[0] == "#" && words[1] == "define") return in_brackets_.contains(words[2]);
    const auto is_set = [&](std::string_view name, std::string_view next) {
      return is_name(name) && next == "=" && in_brackets_.contains(name);
    };
    // An indented const is another function's own variable.
    const bool is_outer = !words.empty() && words.front().data() == line.data();
    const bool is_constant = has_word(words, "constexpr") || (is_outer && has_word(words, "const"));
    return is_constant && std::ranges::adjacent_find(words, is_set) != words.end();
  }

  std::span<const std::string> text_;
  std::vector<Words> words_;
  std::set<std::uint32_t> kept_;
  std::set<std::string_view> named_, in_brackets_;  // on the kept lines
};

}  // namespace

std::set<std::uint32_t> excerpt_of(std::span<const std::string> lines,
                                   const std::set<std::uint32_t>& accesses) {
  Excerpt excerpt(lines);
  for (const std::uint32_t number : accesses) {
    if (number - 1 < lines.size()) excerpt.keep_function_around(number - 1);
  }
  excerpt.keep_callees();
  excerpt.keep_definitions();
  return excerpt.kept();
}

}  // namespace coalesce
