#include "analysis/source/spelling.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "analysis/results/user_line.hpp"
#include "common/gpu_traits.hpp"

namespace coalesce {
namespace {

// array[index]member
struct Subscript {
  WordSpan array, index, member;
  std::string_view base;  // the variable that `array` starts from
  bool is_read = true;
  bool is_written = false;
};

// The words of the "." or "->" at `at`; 0 if there is neither.
std::size_t member_sign(WordSpan words, std::size_t at) {
  if (at + 1 < words.size() && words[at] == ".") return 1;
  return at + 2 < words.size() && words[at] == "-" && words[at + 1] == ">" ? 2 : 0;
}

// Past the ".a", "->b" and, if wanted, "[c]" that follow `at`. A method is no part of the data.
std::size_t end_of_members(WordSpan words, std::size_t at, bool with_subscripts) {
  for (;;) {
    const std::size_t name = at + member_sign(words, at);
    if (name > at && (name + 1 == words.size() || words[name + 1] != "(")) {
      at = name + 1;
    } else if (with_subscripts && at < words.size() && words[at] == "[" &&
               closing(words, at) < words.size()) {
      at = closing(words, at) + 1;
    } else {
      return at;
    }
  }
}

std::vector<Subscript> subscripts_in(WordSpan words) {
  std::vector<Subscript> found;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool is_dereferenced =
        at + 3 < words.size() && words[at] == "(" && words[at + 1] == "*" && words[at + 3] == ")";
    const bool is_member = at > 0 && (words[at - 1] == "." || (at > 1 && member_sign(words, at - 2) == 2));
    const bool is_declared = at > 0 && is_name(words[at - 1]) && !is_among(words[at - 1], {"return", "else"});
    if ((!is_name(words[at]) && !is_dereferenced) || is_member || is_declared) continue;
    const std::size_t open = end_of_members(words, at + (is_dereferenced ? 4 : 1), false);
    if (open >= words.size() || words[open] != "[" || closing(words, open) == words.size()) continue;
    const std::size_t close = closing(words, open);
    const std::size_t end = end_of_members(words, close + 1, true);
    const auto next = [&](std::size_t ahead) { return end + ahead < words.size() ? words[end + ahead] : ""; };
    const bool is_assigned = next(0) == "=" && next(1) != "=";
    const bool is_updated =
        is_among(next(0), {"+", "-", "*", "/", "|", "&", "^"}) && is_among(next(1), {"=", next(0)});
    const bool is_pointed_to = at > 1 && words[at - 1] == "&" && is_among(words[at - 2], {"(", ",", "="});
    found.push_back({words.subspan(at, open - at), words.subspan(open + 1, close - open - 1),
                     words.subspan(close + 1, end - close - 1), words[at + (is_dereferenced ? 2 : 0)],
                     !is_assigned, is_assigned || is_updated || is_pointed_to});
  }
  return found;
}

// Adds the terms of a sum, looking through variables that only name part of it.
void add_terms(FunctionText& function, WordSpan sum, unsigned depth, std::vector<WordSpan>& terms) {
  for (const WordSpan term : split_at(sum, "+")) {
    const auto value = term.size() == 1 && depth < 3 ? function.value_of(term[0]) : std::nullopt;
    if (value && has_word(*value, "*") && !has_word(*value, "threadIdx")) {
      add_terms(function, *value, depth + 1, terms);
    } else if (!term.empty()) {
      terms.push_back(term);
    }
  }
}

// The factor of a product of two that differs from thread to thread. A lambda has no threadIdx to show it,
// but then the other factor is often a number.
WordSpan varying_factor(FunctionText& function, WordSpan term) {
  const std::vector<WordSpan> factors = split_at(term, "*");
  if (factors.size() != 2 || factors[0].empty() || factors[1].empty()) return {};
  const auto varies = [&](WordSpan factor) {
    const std::string loop = function.loop_over(factor);
    const Words header = words_in(loop);
    const WordSpan start(header.begin(), std::ranges::find(header, ";"));
    return std::ranges::any_of(std::array{factor, start}, [&](WordSpan words) {
      return has_word(words, "threadIdx") || !function.thread_statements(words).empty();
    });
  };
  if (varies(factors[0]) != varies(factors[1])) return factors[varies(factors[0]) ? 0 : 1];
  const auto is_number = [](WordSpan factor) { return factor.size() == 1 && !is_name(factor[0]); };
  if (is_number(factors[0]) == is_number(factors[1]) || !function.loop_over(term).empty()) return {};
  return factors[is_number(factors[0]) ? 1 : 0];
}

// The `base + offset` that a local pointer was set to, as terms; else the variable alone.
std::vector<WordSpan> terms_of_pointer(FunctionText& function, const Subscript& subscript) {
  const auto value = subscript.array.size() == 1 ? function.value_of(subscript.base) : std::nullopt;
  std::vector<WordSpan> terms = split_at(value.value_or(subscript.array), "+");
  return terms.front().size() == 1 ? terms : std::vector{subscript.array};
}

std::set<std::string_view> names_in(WordSpan words) {
  std::set<std::string_view> names;
  std::ranges::copy_if(words, std::inserter(names, names.end()), is_name);
  return names;
}

// As in `a[i] += a[i - 1]`, or `out[++kept] = x`.
bool depends_on_earlier_rounds(WordSpan line) {
  const std::vector<Subscript> all = subscripts_in(line);
  return std::ranges::any_of(all, [&](const Subscript& written) {
    const auto is_neighbour = [&](const Subscript& read) {
      return read.base == written.base && !std::ranges::equal(read.index, written.index) &&
             names_in(read.index) == names_in(written.index);
    };
    return written.is_written &&
           (text_of(written.index).find("++") != std::string::npos || std::ranges::any_of(all, is_neighbour));
  });
}

// As in `for (int k = 0; k < 8; ++k)`: too few for a warp's lanes.
bool has_few_rounds(const std::string& loop) {
  const Words words = words_in(loop);
  const auto bound = std::ranges::find(words, "<");
  unsigned rounds = 0;
  if (words.end() - bound > 2 && bound[2] == ";") std::from_chars(bound[1].begin(), bound[1].end(), rounds);
  return rounds > 0 && rounds < common::warp_size;
}

common::Spelling spell(FunctionText& function, const Subscript& subscript) {
  common::Spelling spelling{text_of(subscript.array), text_of(subscript.index), text_of(subscript.member)};
  const std::vector<WordSpan> pointer = terms_of_pointer(function, subscript);
  std::vector<WordSpan> terms;
  for (const WordSpan term : std::span(pointer).subspan(1)) add_terms(function, term, 0, terms);
  add_terms(function, subscript.index, 0, terms);

  Words all(subscript.member.begin(), subscript.member.end());
  std::vector<WordSpan> rows;
  std::string column;
  bool may_hold_row = false;  // in a longer product
  for (const WordSpan term : terms) {
    all.insert(all.end(), term.begin(), term.end());
    const WordSpan row = varying_factor(function, term);
    if (!row.empty()) rows.push_back(row);
    if (row.empty()) column += (column.empty() ? "" : " + ") + text_of(term);
    may_hold_row |= row.empty() && has_word(term, "*") && !function.thread_statements(term).empty();
  }
  const std::vector<Subscript> inner =
      subscripts_in(subscript.member.subspan(member_sign(subscript.member, 0)));
  if (!inner.empty() && inner.front().member.empty()) {
    spelling.matrix = text_of(inner.front().array);
    spelling.row = spelling.index;
    spelling.column = text_of(inner.front().index);
  } else if (rows.size() == 1 && !may_hold_row && subscript.member.empty()) {
    spelling.matrix = text_of(pointer.front());
    spelling.row = text_of(rows.front());
    spelling.column = column;
  }
  spelling.count = function.bound_of(spelling.row.empty() ? spelling.index : spelling.row);
  spelling.is_carried = function.loop_carries_state(all) || depends_on_earlier_rounds(function.last_line());
  const auto named = subscript.index.size() == 1 ? function.value_of(subscript.index[0]) : std::nullopt;
  spelling.is_indirect = has_word(named.value_or(subscript.index), "[");
  spelling.loop = function.loop_over(all);
  spelling.loops_along_row = !spelling.loop.empty() && !has_few_rounds(spelling.loop);
  spelling.thread_statements = function.thread_statements(all);
  return spelling;
}

}  // namespace

common::Spelling spell_access(const SourceLines& source, const Instruction& instruction,
                              std::optional<std::uint32_t> parameter) {
  const auto site = user_line(instruction.source);
  if (!site || is_library_file(site->file) || site->file.ends_with(".py")) return {};
  const auto parameters = FunctionText(source, instruction.source.back()).kernel_parameters();
  const std::string_view name = parameter && *parameter < parameters.size() ? parameters[*parameter] : "";

  common::Spelling best{std::string(name)};
  // The parameter may be indexed where the access is, or in a call that leads there.
  for (auto line = std::ranges::find(instruction.source, *site); line != instruction.source.end(); ++line) {
    FunctionText function(source, *line);
    std::vector<Subscript> possible;
    for (const Subscript& subscript : subscripts_in(function.last_line())) {
      if (!(instruction.kind == AccessKind::load ? subscript.is_read : subscript.is_written)) continue;
      const WordSpan pointer = terms_of_pointer(function, subscript).front();
      const std::string_view base = pointer.size() == 1 ? pointer.front() : subscript.base;
      if (base == name) return spell(function, subscript);
      if (name.empty() || std::ranges::count(parameters, base) == 0) possible.push_back(subscript);
    }
    const auto is_alike = [&](const Subscript& other) { return other.base == possible.front().base; };
    if (*line == *site && !possible.empty() && std::ranges::all_of(possible, is_alike))
      best = spell(function, possible.front());
    // No index names the loop where a pointer is stepped, or where the loop is the caller's.
    if (!best.loops_along_row && subscripts_in(function.last_line()).empty())
      best.is_carried |= function.loop_carries_state({});
  }
  return best;
}

std::set<std::uint32_t> lines_behind(const SourceLines& source, const SourceLocation& line) {
  FunctionText function(source, line);
  function.kernel_parameters();
  const std::vector<Subscript> subscripts = subscripts_in(function.last_line());
  for (const Subscript& subscript : subscripts) spell(function, subscript);
  if (subscripts.empty()) function.loop_carries_state({});
  return function.lines_used();
}

}  // namespace coalesce
