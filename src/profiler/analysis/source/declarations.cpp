#include "analysis/source/declarations.hpp"

#include <algorithm>
#include <charconv>

#include "recording/collections.hpp"

namespace coalesce {
namespace {

// The `p` of `p.at[k]` or `tile[r][c]`, and in local memory of `p.x` too.
Words accessed_names(WordSpan words, MemorySpace space) {
  Words names;
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    if (!is_name(words[at]) ||
        (at > 0 && (words[at - 1] == "." || (at > 1 && words[at - 1] == ">" && words[at - 2] == "-"))))
      continue;
    std::size_t next = at + 1;
    while (next + 2 < words.size() && words[next] == ".") next += 2;
    if (words[next] == "[" || (space == MemorySpace::local && next > at + 1)) add_unique(names, words[at]);
  }
  return names;
}

// Whether the name at `at` follows a type, or an earlier name of the same declaration.
bool is_declared_at(WordSpan words, std::size_t at) {
  if (at == 0 || at + 1 == words.size() || !is_among(words[at + 1], {"[", "=", ";", "{", "(", ",", ")"}))
    return false;
  const std::string_view before = words[at - 1];
  if (before == ",") {
    const WordSpan earlier = words.first(at);
    const bool lists_variables = at > 2 && is_name(words[0]) && (is_name(words[1]) || words[1] == "*") &&
                                 words.back() == ";" && !has_word(earlier, "(") && !has_word(words, ")");
    return lists_variables || has_word(earlier, "__shared__");
  }
  if (before == "*" || before == "&" || before == ">") {
    const bool is_expression =
        at < 2 || has_word(words.first(at), "=") || has_word(words.first(at), "return");
    return !is_expression && (before == ">" ? words[at - 2] != "-" && has_word(words.first(at), "<")
                                            : is_name(words[at - 2]) || words[at - 2] == ">");
  }
  return is_name(before) && !is_among(before, {"return", "else", "do"});
}

// The type that a statement's declarations share, without what only places them.
std::string type_in(WordSpan words) {
  std::size_t first = 0;
  std::size_t last = 0;
  const bool is_parameter_list = !has_word(words, "__shared__");
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (is_among(words[at], {"__align__", "alignas"}) && at + 1 < words.size()) {
      first = (at = closing(words, at + 1)) + 1;
    } else if ((is_among(words[at], {"__shared__", "__device__", "extern", "static", "volatile", "const", ";",
                                     "{", "("}) &&
                (at == first || !is_name(words[at]))) ||
               (words[at] == "," && is_parameter_list)) {
      first = at + 1;
    } else if (words[at] == "<") {
      at = closing(words, at);
    } else if (is_among(words[at], {"[", ","}) && last <= first) {
      last = at - 1;
    }
  }
  if (last <= first || last > words.size()) last = words.size();
  return first < last ? text_of(words.subspan(first, last - first)) : "";
}

}  // namespace

SourceDeclarations::SourceDeclarations(std::string file, std::span<const std::string> lines)
    : file_(std::move(file)) {
  for (const std::string& line : lines) {
    const Words& words = lines_.emplace_back(words_in(line));
    if (has_word(words, "__shared__")) shared_words_.insert(words.begin(), words.end());
  }
}

std::optional<std::uint64_t> SourceDeclarations::constant(std::string_view name, unsigned depth) const {
  std::optional<std::uint64_t> value;
  for (const Words& words : lines_) {
    const auto at = std::ranges::find(words, name);
    if (at == words.end() || at + 1 == words.end()) continue;
    const bool is_macro = at - words.begin() == 2 && words[1] == "define";
    const bool is_constant = at[1] == "=" && (has_word(words, "const") || has_word(words, "constexpr"));
    if (!is_macro && !is_constant) continue;
    if (value) return std::nullopt;  // which of two definitions holds is not known
    const auto start = at + (is_macro ? 1 : 2);
    value = value_of({start, std::find_if(start, words.end(),
                                          [](std::string_view word) { return word == ";" || word == ","; })},
                     depth);
    if (!value) break;
  }
  return value;
}

// Sums and products of numbers and constants.
std::optional<std::uint64_t> SourceDeclarations::value_of(WordSpan expression, unsigned depth) const {
  constexpr unsigned deepest = 6;
  if (expression.empty() || depth == deepest) return std::nullopt;
  if (expression[0] == "(" && closing(expression, 0) + 1 == expression.size())
    return value_of(expression.subspan(1, expression.size() - 2), depth + 1);
  for (const std::string_view sign : {"+", "*"}) {
    for (std::size_t at = 0; at < expression.size(); ++at) {
      if (expression[at] == "(") at = closing(expression, at);
      if (at == expression.size() || expression[at] != sign) continue;
      const auto left = value_of(expression.first(at), depth + 1);
      const auto right = value_of(expression.subspan(at + 1), depth + 1);
      return left && right ? std::optional(sign == "+" ? *left + *right : *left * *right) : std::nullopt;
    }
  }
  if (expression.size() > 1) return std::nullopt;
  if (is_name(expression[0])) return constant(expression[0], depth + 1);
  std::uint64_t number = 0;
  std::from_chars(expression[0].begin(), expression[0].end(), number);
  return number > 0 ? std::optional(number) : std::nullopt;
}

std::optional<Declaration> SourceDeclarations::declaration_before(std::uint32_t line,
                                                                  std::string_view name) const {
  constexpr std::size_t longest_declaration = 6;  // lines
  for (; line > 0; --line) {
    const WordSpan first = lines_[line - 1];
    std::size_t at = 0;
    while (at < first.size() && (first[at] != name || !is_declared_at(first, at))) ++at;
    if (at == first.size()) continue;
    // A formatter may have moved extents, or part of one, to the next lines.
    Words statement(first.begin(), first.end());
    for (std::size_t next = line; next < std::min(lines_.size(), line + longest_declaration) &&
                                  !has_word(WordSpan(statement).subspan(at), ";");
         ++next)
      statement.insert(statement.end(), lines_[next].begin(), lines_[next].end());
    const WordSpan words = statement;
    Declaration found{std::string(name), {file_, line}, type_in(words.first(at))};
    for (std::size_t open = at + 1; open < words.size() && words[open] == "[";
         open = closing(words, open) + 1) {
      const WordSpan extent = words.subspan(open + 1, closing(words, open) - open - 1);
      found.extents.push_back(text_of(extent));
      found.columns = value_of(extent, 0);
    }
    return found;
  }
  return std::nullopt;
}

bool SourceDeclarations::is_in_kernels_head(std::uint32_t line) const {
  for (; !has_word(lines_[line - 1], "__global__"); --line) {
    if (line == 1 || has_word(lines_[line - 2], "{") || has_word(lines_[line - 2], ";")) return false;
  }
  return true;
}

std::vector<Declaration> SourceDeclarations::named_on(std::uint32_t line, MemorySpace space) const {
  if (line - 1 >= lines_.size()) return {};
  const auto [entry, is_new] = named_.try_emplace({line, space});
  std::vector<Declaration>& declared = entry->second;
  if (!is_new) return declared;
  const Words accessed = accessed_names(lines_[line - 1], space);
  std::vector<Declaration> pointers;
  for (const std::string_view name : lines_[line - 1]) {
    const bool is_accessed = has_word(accessed, name);
    if (!is_accessed && !(is_name(name) && shared_words_.contains(name))) continue;
    const auto found = declaration_before(line, name);
    const WordSpan statement = found ? lines_[found->source.line - 1] : WordSpan();
    if (has_word(statement, "__shared__")) {
      if (space == MemorySpace::shared) add_unique(declared, *found);
    } else if (is_accessed && found && found->element_type.find('*') == std::string::npos) {
      if (space == MemorySpace::local) add_unique(declared, *found);
    } else if (is_accessed && !(found && is_in_kernels_head(found->source.line))) {
      add_unique(pointers, {std::string(name)});
    }
  }
  if (declared.empty() && space == MemorySpace::shared) declared = pointers;
  return declared;
}

std::optional<Declaration> SourceDeclarations::parameter(std::uint32_t line, std::string_view function,
                                                         std::uint32_t index) const {
  constexpr std::uint32_t longest_signature = 40;
  bool has_name = false;
  int depth = 0;
  for (std::uint32_t row = line; row - 1 < lines_.size() && row < line + longest_signature; ++row) {
    const WordSpan words = lines_[row - 1];
    for (std::size_t at = 0, start = 0; at < words.size(); ++at) {
      has_name = has_name || words[at] == function;
      if (!has_name) continue;
      if (depth == 1 && is_among(words[at], {",", ")"})) {
        if (index-- == 0) {
          if (at < start + 2) return std::nullopt;
          return Declaration{
              std::string(words[at - 1]), {file_, row}, type_in(words.subspan(start, at - 1 - start))};
        }
        if (words[at] == ")") return std::nullopt;
        start = at + 1;
      }
      depth += is_among(words[at], {"(", "<"}) ? 1 : is_among(words[at], {")", ">"}) ? -1 : 0;
      if (depth == 1 && words[at] == "(") start = at + 1;
    }
  }
  return std::nullopt;
}

}  // namespace coalesce
