#include "analysis/source/access_facts.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "analysis/results/user_line.hpp"
#include "analysis/source/carried_state.hpp"
#include "common/gpu_traits.hpp"

namespace coalesce {
namespace {

constexpr unsigned most_variables_deep = 3;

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
    const bool is_updated = (is_among(next(0), {"+", "-", "*", "/", "|", "&", "^"}) && next(1) == "=") ||
                            (is_among(next(0), {"+", "-"}) && next(1) == next(0));
    const bool is_pointed_to = at > 1 && words[at - 1] == "&" && is_among(words[at - 2], {"(", ",", "="});
    found.push_back({words.subspan(at, open - at), words.subspan(open + 1, close - open - 1),
                     words.subspan(close + 1, end - close - 1), words[at + (is_dereferenced ? 2 : 0)],
                     !is_assigned, is_assigned || is_updated || is_pointed_to});
  }
  return found;
}

// Adds the terms of a sum, looking through variables that only name part of it.
void add_terms(const FunctionText& function, WordSpan sum, unsigned depth, std::vector<WordSpan>& terms) {
  for (const WordSpan term : split_at(sum, "+")) {
    const auto value =
        term.size() == 1 && depth < most_variables_deep ? function.value_of(term[0]) : std::nullopt;
    if (value && has_word(*value, "*") && !has_word(*value, "threadIdx")) {
      add_terms(function, *value, depth + 1, terms);
    } else if (!term.empty()) {
      terms.push_back(term);
    }
  }
}

// The factor of a product of two that differs from thread to thread. A lambda has no threadIdx to show it,
// but then the other factor is often a number.
WordSpan varying_factor(const FunctionText& function, WordSpan term) {
  const std::vector<WordSpan> factors = split_at(term, "*");
  if (factors.size() != 2 || factors[0].empty() || factors[1].empty()) return {};
  const auto varies = [&](WordSpan factor) {
    const WordSpan header = function.loop_header_over(factor);
    const WordSpan start(header.begin(), std::ranges::find(header, ";"));
    return std::ranges::any_of(std::array{factor, start}, [&](WordSpan words) {
      return has_word(words, "threadIdx") || !function.thread_indices(words).empty();
    });
  };
  if (varies(factors[0]) != varies(factors[1])) return factors[varies(factors[0]) ? 0 : 1];
  const auto is_number = [](WordSpan factor) { return factor.size() == 1 && !is_name(factor[0]); };
  if (is_number(factors[0]) == is_number(factors[1]) || !function.loop_header_over(term).empty()) return {};
  return factors[is_number(factors[0]) ? 1 : 0];
}

// The `base + offset` that a local pointer was set to, as terms; else the variable alone.
std::vector<WordSpan> terms_of_pointer(const FunctionText& function, const Subscript& subscript) {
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

// The counter may reach the index through variables.
std::optional<NamedLine> row_loop_behind(const FunctionText& function, Words words) {
  constexpr std::size_t most_words = 64;
  for (std::size_t at = 0; at < std::min(words.size(), most_words) && !function.loop_over(words); ++at) {
    const auto value = is_name(words[at]) ? function.value_of(words[at]) : std::nullopt;
    if (value) words.insert(words.end(), value->begin(), value->end());
  }
  return has_few_rounds(function.loop_header_over(words)) ? std::nullopt : function.loop_over(words);
}

// As in `x = t / height, y = t % height`, or `y = t - x * height`.
bool splits_flat_index(const FunctionText& function, WordSpan index) {
  std::vector<WordSpan> expressions{index};
  for (const std::string_view name : function.names_behind(index))
    expressions.push_back(function.value_of(name).value_or(WordSpan()));
  const auto dividends_of = [&](std::initializer_list<std::string_view> signs) {
    std::set<std::string_view> dividends;
    for (const WordSpan words : expressions) {
      for (std::size_t at = 1; at < words.size(); ++at) {
        if (is_among(words[at], signs) && is_name(words[at - 1])) dividends.insert(words[at - 1]);
      }
    }
    return dividends;
  };
  const auto remainders = dividends_of({"%", "-"});
  return std::ranges::any_of(dividends_of({"/"}),
                             [&](std::string_view name) { return remainders.contains(name); });
}

bool is_from_data(const FunctionText& function, WordSpan index) {
  const auto loads = [](WordSpan words) {
    const auto is_subscript = [](std::string_view name, std::string_view next) {
      return is_name(name) && next == "[";
    };
    return std::ranges::adjacent_find(words, is_subscript) != words.end() ||
           !std::ranges::search(words, Words{"-", ">"}).empty();
  };
  const auto is_loaded = [&](std::string_view name) {
    const WordSpan name_alone(&name, 1);
    return loads(function.value_of(name).value_or(function.loop_header_over(name_alone)));
  };
  return loads(index) || std::ranges::any_of(function.names_behind(index), is_loaded) ||
         function.any_line([](WordSpan words) { return has_word(words, "while"); });
}

// Looks through the variables and the loops' starts that lead to the index, up to the loads among them.
bool is_from_own_data(const FunctionText& function, WordSpan index) {
  constexpr std::size_t most_words = 256;
  Words pending(index.begin(), index.end());
  std::set<std::string_view> seen;
  bool meets_load = false;
  for (std::size_t at = 0; at < std::min(pending.size(), most_words); ++at) {
    const std::string_view name = pending[at];
    if (name == "threadIdx") return false;
    if (!is_name(name) || !seen.insert(name).second) continue;
    const WordSpan value =
        function.value_of(name).value_or(split_at(function.loop_header_over({&name, 1}), ";").front());
    if (has_word(value, "["))
      meets_load = true;
    else
      pending.insert(pending.end(), value.begin(), value.end());
  }
  return meets_load;
}

bool is_random(const FunctionText& function, WordSpan index) {
  return std::ranges::any_of(function.names_behind(index), [&](std::string_view name) {
    return draws_at_random(name) || name.find("hash") != std::string_view::npos ||
           has_word(function.value_of(name).value_or(WordSpan()), "^");
  });
}

AccessFacts facts_of(const FunctionText& function, const Subscript& subscript) {
  const std::vector<WordSpan> pointer = terms_of_pointer(function, subscript);
  std::vector<WordSpan> terms;
  for (const WordSpan term : std::span(pointer).subspan(1)) add_terms(function, term, 0, terms);
  add_terms(function, subscript.index, 0, terms);

  Words all(subscript.member.begin(), subscript.member.end());
  std::size_t rows = 0;
  bool may_hold_row = false;  // in a longer product
  for (const WordSpan term : terms) {
    all.insert(all.end(), term.begin(), term.end());
    const bool is_row = !varying_factor(function, term).empty();
    rows += is_row ? 1 : 0;
    may_hold_row |= !is_row && has_word(term, "*") && !function.thread_indices(term).empty();
  }
  const std::vector<Subscript> inner =
      subscripts_in(subscript.member.subspan(member_sign(subscript.member, 0)));
  const bool is_row_of_matrix = rows == 1 && !may_hold_row && subscript.member.empty();
  const auto named = subscript.index.size() == 1 ? function.value_of(subscript.index[0]) : std::nullopt;
  const WordSpan header = function.loop_header_over(all);
  const auto is_alike = [&](const Subscript& other) {
    return other.base == subscript.base && other.is_read == subscript.is_read;
  };
  return {.array = text_of(subscript.array),
          .matrix = text_of(is_row_of_matrix ? pointer.front() : subscript.array),
          .index = text_of(subscript.index),
          .thread_indices = function.thread_indices(all),
          .row_loop = row_loop_behind(function, all),
          .has_loop = !header.empty(),
          .takes_field = !subscript.member.empty() && subscript.member.front() != "[",
          .picks_row = is_row_of_matrix || (!inner.empty() && inner.front().member.empty()),
          .loops_along_row = !header.empty() && !has_few_rounds(header),
          .is_carried = function.loop_carries_state(all) || depends_on_earlier_rounds(function.last_line()),
          .is_indirect = has_word(named.value_or(subscript.index), "["),
          .is_only_subscript = std::ranges::count_if(subscripts_in(function.last_line()), is_alike) == 1,
          .splits_flat_index = splits_flat_index(function, all),
          .is_from_data = is_from_data(function, all),
          .is_from_own_data = is_from_own_data(function, all),
          .is_random = is_random(function, all)};
}

}  // namespace

AccessFacts read_access(const SourceLines& source, const Instruction& instruction,
                        std::optional<std::uint32_t> parameter, std::string_view variable) {
  const auto site = user_line(instruction.source);
  if (!site || is_library_file(site->file) || site->file.ends_with(".py")) return {};
  const auto parameters = FunctionText(source, instruction.source.back()).kernel_parameters();
  const std::string_view name =
      parameter && *parameter < parameters.size() ? parameters[*parameter] : variable;

  AccessFacts best{std::string(name), std::string(name)};
  // The parameter may be indexed where the access is, or in a call that leads there.
  for (auto line = std::ranges::find(instruction.source, *site); line != instruction.source.end(); ++line) {
    const FunctionText function(source, *line);
    std::vector<Subscript> possible;
    for (const Subscript& subscript : subscripts_in(function.last_line())) {
      if (!(instruction.kind == AccessKind::load ? subscript.is_read : subscript.is_written)) continue;
      const WordSpan pointer = terms_of_pointer(function, subscript).front();
      const std::string_view base = pointer.size() == 1 ? pointer.front() : subscript.base;
      if (base == name || subscript.array.back() == variable) return facts_of(function, subscript);
      if (name.empty() || std::ranges::count(parameters, base) == 0) possible.push_back(subscript);
    }
    const auto is_alike = [&](const Subscript& other) { return other.base == possible.front().base; };
    if (*line == *site && !possible.empty() && std::ranges::all_of(possible, is_alike)) {
      best = facts_of(function, possible.front());
      // In `node->children[k]` the subscript is a field's, and the array of structs is the parameter.
      if (!name.empty() && possible.front().array.size() > 1 && best.array.find("->") != std::string::npos)
        best.array = name;
    }
    if (*line == *site && possible.empty())
      best.takes_field = text_of(function.last_line()).find("->") != std::string::npos;
    if (*line == *site && subscripts_in(function.last_line()).empty())
      best.splits_flat_index = splits_flat_index(function, function.last_line());
    // No index names the loop where a pointer is stepped, or where the loop is the caller's.
    if (!best.loops_along_row && subscripts_in(function.last_line()).empty())
      best.is_carried |= function.loop_carries_state({});
  }
  return best;
}

bool has_few_rounds(WordSpan loop_header) {
  auto bound = std::ranges::find(loop_header, "<");
  if (loop_header.end() - bound > 1 && bound[1] == "=") ++bound;
  unsigned rounds = 0;
  if (loop_header.end() - bound > 2 && bound[2] == ";")
    std::from_chars(bound[1].begin(), bound[1].end(), rounds);
  return rounds > 0 && rounds < common::warp_size;
}

bool reads_what_others_write(WordSpan code) {
  const std::vector<Subscript> all = subscripts_in(code);
  return std::ranges::any_of(all, [&](const Subscript& written) {
    return written.is_written && std::ranges::any_of(all, [&](const Subscript& read) {
             return read.is_read && std::ranges::equal(read.array, written.array) &&
                    std::ranges::equal(read.member, written.member) &&
                    !std::ranges::equal(read.index, written.index);
           });
  });
}

bool names_other_atomic(std::string_view line) {
  return std::ranges::any_of(words_in(line), [](std::string_view word) {
    return word.starts_with("atomic") && !word.starts_with("atomicAdd");
  });
}

}  // namespace coalesce
