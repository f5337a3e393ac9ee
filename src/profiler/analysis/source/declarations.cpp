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
    const bool ends_earlier_text =
        is_among(words[at], {";", "{", "("}) || (words[at] == "," && is_parameter_list);
    const bool is_leading_qualifier =
        at == first &&
        is_among(words[at], {"__shared__", "__device__", "extern", "static", "volatile", "const"});
    if (is_among(words[at], {"__align__", "alignas"}) && at + 1 < words.size()) {
      first = (at = closing(words, at + 1)) + 1;
    } else if (ends_earlier_text || is_leading_qualifier) {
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

SourceDeclarations::SourceDeclarations(const SourceLines& source, std::string file) : file_(std::move(file)) {
  for (auto line = source.lower_bound({file_, 0}); line != source.end() && line->first.file == file_;
       ++line) {
    const Words& words = lines_[line->first.line] = words_in(line->second);
    if (has_word(words, "__shared__")) shared_words_.insert(words.begin(), words.end());
  }
}

WordSpan SourceDeclarations::words_on(std::uint32_t line) const {
  const auto found = lines_.find(line);
  return found != lines_.end() ? found->second : WordSpan();
}

std::optional<std::uint64_t> SourceDeclarations::constant(std::string_view name, unsigned depth) const {
  std::optional<std::uint64_t> value;
  for (const auto& [number, words] : lines_) {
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
  constexpr std::uint32_t longest_declaration = 6;  // lines
  for (auto each = std::make_reverse_iterator(lines_.upper_bound(line)); each != lines_.rend(); ++each) {
    const auto& [number, first] = *each;
    std::size_t at = 0;
    while (at < first.size() && (first[at] != name || !is_declared_at(first, at))) ++at;
    if (at == first.size()) continue;
    // A formatter may have moved extents, or part of one, to the next lines.
    Words statement(first.begin(), first.end());
    for (std::uint32_t more = 1;
         more <= longest_declaration && !has_word(WordSpan(statement).subspan(at), ";"); ++more)
      std::ranges::copy(words_on(number + more), std::back_inserter(statement));
    const WordSpan words = statement;
    Declaration found{std::string(name), {file_, number}, type_in(words.first(at))};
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
  for (; !has_word(words_on(line), "__global__"); --line) {
    const WordSpan before = words_on(line - 1);
    if (!lines_.contains(line - 1) || has_word(before, "{") || has_word(before, ";")) return false;
  }
  return true;
}

// A kernel's parameter is in local memory only as a copy, which the stores that make it name.
bool SourceDeclarations::is_kernels_parameter(const Declaration& declaration) const {
  const WordSpan words = words_on(declaration.source.line);
  return is_in_kernels_head(declaration.source.line) &&
         std::ranges::find(words, declaration.name) < std::ranges::find(words, "{");
}

// Those that the line names without an index, or that the latest line which sets one of `pointers` does.
std::vector<Declaration> SourceDeclarations::local_arrays_behind(
    std::uint32_t line, const std::vector<Declaration>& pointers) const {
  std::vector<Declaration> arrays;
  const auto add_arrays_on = [&](std::uint32_t number) {
    for (const std::string_view name : words_on(number)) {
      const auto found = is_name(name) ? declaration_before(number, name) : std::nullopt;
      if (!found || found->extents.empty() || found->extents.front().empty() || is_kernels_parameter(*found))
        continue;
      const WordSpan statement = words_on(found->source.line);
      const auto is_elsewhere = [](std::string_view word) {
        return is_among(word, {"__shared__", "__constant__", "__device__", "__managed__"});
      };
      if (std::ranges::none_of(statement, is_elsewhere)) add_unique(arrays, *found);
    }
  };
  for (const Declaration& pointer : pointers) {
    for (std::uint32_t number = line; lines_.contains(number); --number) {
      const WordSpan words = words_on(number);
      const auto name = std::ranges::find(words, pointer.name);
      const bool is_reference = name != words.end() && name != words.begin() && name[-1] == "&";
      if (words.end() - name > 2 && (name[1] == "=" || (is_reference && name[1] == ")" && name[2] == "["))) {
        add_arrays_on(number);
        break;
      }
      if (has_word(words, "__device__") || has_word(words, "__global__")) break;
    }
  }
  if (arrays.empty()) add_arrays_on(line);
  return arrays;
}

std::vector<Declaration> SourceDeclarations::named_on(std::uint32_t line, MemorySpace space) const {
  const auto [entry, is_new] = named_.try_emplace({line, space});
  std::vector<Declaration>& declared = entry->second;
  if (!is_new) return declared;
  const Words accessed = accessed_names(words_on(line), space);
  std::vector<Declaration> pointers;
  for (const std::string_view name : words_on(line)) {
    const bool is_accessed = has_word(accessed, name);
    if (!is_accessed && !(is_name(name) && shared_words_.contains(name))) continue;
    const auto found = declaration_before(line, name);
    const WordSpan statement = found ? words_on(found->source.line) : WordSpan();
    if (has_word(statement, "__shared__")) {
      if (space == MemorySpace::shared) add_unique(declared, *found);
    } else if (!is_accessed || (found && is_kernels_parameter(*found))) {
      continue;
    } else if (found && found->element_type.find('*') == std::string::npos) {
      if (space == MemorySpace::local) add_unique(declared, *found);
    } else {
      add_unique(pointers, {std::string(name)});
    }
  }
  if (declared.empty() && space == MemorySpace::local) declared = local_arrays_behind(line, pointers);
  if (declared.empty() && space == MemorySpace::shared) declared = pointers;
  return declared;
}

std::optional<Declaration> SourceDeclarations::parameter(std::uint32_t line, std::string_view function,
                                                         std::uint32_t index) const {
  constexpr std::uint32_t longest_signature = 40;
  bool has_name = false;
  int depth = 0;
  for (std::uint32_t row = line; row - line < longest_signature; ++row) {
    const WordSpan words = words_on(row);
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
