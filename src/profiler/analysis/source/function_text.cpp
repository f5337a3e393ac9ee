#include "analysis/source/function_text.hpp"

#include <algorithm>
#include <ranges>

#include "analysis/source/carried_state.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

constexpr std::uint32_t longest_function = 400;  // lines
constexpr std::uint32_t longest_statement = 12;

// Up to the sign that ends the expression with which `words` begin.
WordSpan first_expression(WordSpan words, std::initializer_list<std::string_view> endings) {
  std::size_t end = 0;
  for (; end < words.size() && !is_among(words[end], endings); ++end) {
    if (is_among(words[end], {"(", "["})) end = closing(words, end);
  }
  return words.first(std::min(end, words.size()));
}

// Its ";" or "}", or the end of `words`.
std::size_t end_of_statement(WordSpan words) {
  const std::size_t end = first_expression(words, {";", "{"}).size();
  return end < words.size() && words[end] == "{" ? closing(words, end) : end;
}

// The inside of the line's last "for (...)".
WordSpan loop_header_in(WordSpan words) {
  for (std::size_t at = words.size(); at-- > 1;) {
    if (words[at - 1] == "for" && words[at] == "(" && closing(words, at) < words.size())
      return words.subspan(at + 1, closing(words, at) - at - 1);
  }
  return {};
}

std::string_view counter_of(WordSpan loop_header) {
  const WordSpan declared = first_expression(loop_header, {"=", ";"});
  // As in `for (; i < n; ++i)`.
  if (declared.empty()) return loop_header.size() > 1 && is_name(loop_header[1]) ? loop_header[1] : "";
  return declared.back();
}

bool is_head(WordSpan words) { return has_word(words, "__global__") || has_word(words, "__device__"); }

bool has_open_bracket(WordSpan words) {
  return std::ranges::count(words, "(") + std::ranges::count(words, "[") >
         std::ranges::count(words, ")") + std::ranges::count(words, "]");
}

bool runs_on(WordSpan words, WordSpan next) {
  const auto is_sign = [](std::string_view word) {
    return is_among(word, {"=", "+", "-", "*", "/", "%", "?"});
  };
  return has_open_bracket(words) || is_sign(words.back()) ||
         (has_word(words, "=") && !has_word(words, "for") && !has_word(words, "if") && !next.empty() &&
          is_sign(next.front()));
}

}  // namespace

FunctionText::FunctionText(const SourceLines& source, const SourceLocation& last)
    : source_(source), file_(last.file) {
  if (!source.contains(last)) return;
  for (auto line = std::make_reverse_iterator(source.upper_bound(last)); line != source.rend(); ++line) {
    const auto& [location, text] = *line;
    if (location.file != last.file || location.line + longest_function < last.line) break;
    const Words& words = lines_.emplace_back(Line{location.line, words_in(text)}).words;
    if (is_head(words) || (text.starts_with('}') && location.line != last.line)) break;
  }
  if (!lines_.empty() && lines_.front().number == last.line) last_ = lines_.front().words;
  join_wrapped_lines();
}

void FunctionText::join_wrapped_lines() {
  std::uint32_t joined_up_to = 0;
  for (Line& line : lines_ | std::views::reverse) {
    line.last_number = line.number;
    line.continues_another = line.number <= joined_up_to;
    if (line.continues_another || line.words.empty() || line.words.front() == "#") continue;
    // A brace inside brackets starts a lambda's body, whose lines are statements of their own.
    while (line.last_number < line.number + longest_statement && !has_word(line.statement(), "{") &&
           (line.statement().back() != ";" || has_open_bracket(line.statement()))) {
      const auto next = source_.find({file_, line.last_number + 1});
      const Words more = next != source_.end() ? words_in(next->second) : Words();
      if (next == source_.end() || !runs_on(line.statement(), more)) break;
      if (line.wrapped.empty()) line.wrapped = line.words;
      line.wrapped.insert(line.wrapped.end(), more.begin(), more.end());
      joined_up_to = ++line.last_number;
    }
  }
}

FunctionText FunctionText::whole(const SourceLines& source, const SourceLocation& line) {
  SourceLocation last = line;
  for (auto next = source.upper_bound(line); next != source.end(); ++next) {
    if (next->first != SourceLocation{last.file, last.line + 1} || is_head(words_in(next->second))) break;
    ++last.line;
    if (next->second.starts_with('}')) break;
  }
  return {source, last};
}

Words FunctionText::head() const {
  if (lines_.empty()) return {};
  Words head;
  std::uint32_t next = lines_.back().number;
  for (auto line = lines_.rbegin(); line != lines_.rend() && line->number == next++ && !has_word(head, "{");
       ++line) {
    head.insert(head.end(), line->words.begin(), line->words.end());
  }
  return head;
}

bool FunctionText::is_lambda() const {
  const Words words = head();
  return std::ranges::adjacent_find(words, [](std::string_view word, std::string_view next) {
           return word == "]" && is_among(next, {"__device__", "__host__"});
         }) != words.end();
}

bool FunctionText::has_parameter(std::string_view name) const {
  const Words words = head();
  for (std::size_t at = 1; at + 1 < words.size() && words[at] != "{"; ++at) {
    if (words[at] == name && is_among(words[at + 1], {",", ")"}) && !is_among(words[at - 1], {"(", ","}))
      return true;
  }
  return false;
}

std::set<std::string_view> FunctionText::names_behind(WordSpan words) const {
  constexpr std::size_t most_names = 64;
  std::set<std::string_view> names;
  Words pending(words.begin(), words.end());
  for (std::size_t at = 0; at < pending.size() && names.size() < most_names; ++at) {
    if (!is_name(pending[at]) || !names.insert(pending[at]).second) continue;
    if (const auto value = value_of(pending[at])) pending.insert(pending.end(), value->begin(), value->end());
  }
  return names;
}

std::vector<std::string_view> FunctionText::kernel_parameters() const {
  if (lines_.empty() || !has_word(lines_.back().words, "__global__")) return {};
  const Words head = this->head();
  // Attributes such as __launch_bounds__ have brackets too.
  std::size_t open = static_cast<std::size_t>(std::ranges::find(head, "__global__") - head.begin());
  for (; open < head.size() && (head[open] != "(" || head[open - 1].starts_with("__")); ++open) {
    if (head[open] == "(") open = closing(head, open);
  }
  if (open >= head.size() || closing(head, open) == head.size()) return {};
  std::vector<std::string_view> names;
  int open_templates = 0;
  for (WordSpan part : split_at(WordSpan(head).subspan(open + 1, closing(head, open) - open - 1), ",")) {
    open_templates += static_cast<int>(std::ranges::count(part, "<") - std::ranges::count(part, ">"));
    part = first_expression(part, {"[", "="});
    if (open_templates == 0) names.push_back(part.empty() ? "" : part.back());
  }
  return names;
}

std::optional<FunctionText::Assignment> FunctionText::assignment_of(std::string_view name) const {
  for (const Line& line : lines_) {
    const WordSpan words = line.statement();
    for (std::size_t at = 0; at + 2 < words.size(); ++at) {
      if (words[at] != name || words[at + 1] != "=" || words[at + 2] == "=" ||
          (at > 0 && words[at - 1] == "."))
        continue;
      const WordSpan value = first_expression(words.subspan(at + 2), {";", ",", ")"});
      const std::size_t end = at + 2 + value.size();
      if (end == words.size() || has_word(split_at(loop_header_in(words), ";").front(), name))
        return std::nullopt;
      return Assignment{line.number, value};
    }
  }
  return std::nullopt;
}

std::optional<WordSpan> FunctionText::value_of(std::string_view name) const {
  const auto assignment = assignment_of(name);
  return assignment ? std::optional(assignment->value) : std::nullopt;
}

const FunctionText::Line* FunctionText::line_of_loop_over(WordSpan words) const {
  for (const Line& line : lines_) {
    const WordSpan header = loop_header_in(line.statement());
    if (words.empty() ? !header.empty() : has_word(words, counter_of(header))) return &line;
  }
  return nullptr;
}

std::optional<NamedLine> FunctionText::loop_over(WordSpan words) const {
  const Line* line = line_of_loop_over(words);
  if (line == nullptr) return std::nullopt;
  return NamedLine{std::string(counter_of(loop_header_in(line->statement()))), {file_, line->number}};
}

WordSpan FunctionText::loop_header_over(WordSpan words) const {
  const Line* line = line_of_loop_over(words);
  return line != nullptr ? loop_header_in(line->statement()) : WordSpan();
}

// None unless all of its lines are at hand, and the last line is among them.
std::optional<LoopText> FunctionText::loop_at(const Line& head) const {
  const WordSpan statement = head.statement(), header = loop_header_in(statement);
  if (header.empty()) return std::nullopt;
  Words body(header.data() + header.size() + 1, statement.data() + statement.size());
  std::uint32_t next = head.last_number + 1;
  for (; end_of_statement(body) == body.size(); ++next) {
    const auto line = source_.find({file_, next});
    if (line == source_.end() || next > head.number + longest_function) return std::nullopt;
    if (const Words more = words_in(line->second); !more.empty() && more.front() != "#")
      body.insert(body.end(), more.begin(), more.end());
  }
  if (next <= lines_.front().number) return std::nullopt;
  body.resize(end_of_statement(body) + 1);
  return LoopText{{std::string(counter_of(header)), {file_, head.number}}, header, std::move(body), next - 1};
}

bool FunctionText::loop_carries_state(WordSpan words) const {
  const Line* head = line_of_loop_over(words);
  const auto loop = head != nullptr ? loop_at(*head) : std::nullopt;
  return loop && carries_state(loop->body, loop->counter.name);
}

std::vector<LoopText> FunctionText::loops_around() const {
  std::vector<LoopText> loops;
  for (const Line& line : lines_) {
    if (auto loop = loop_at(line)) loops.push_back(std::move(*loop));
  }
  return loops;
}

void FunctionText::add_thread_indices(WordSpan words, unsigned depth, std::vector<NamedLine>& found) const {
  constexpr unsigned deepest = 4;
  for (std::size_t at = 0; at < words.size() && depth < deepest; ++at) {
    if (!is_name(words[at]) || (at > 0 && words[at - 1] == ".")) continue;
    const auto assignment = assignment_of(words[at]);
    if (assignment && has_word(assignment->value, "threadIdx")) {
      add_unique(found, {std::string(words[at]), {file_, assignment->line}});
    } else if (assignment) {
      add_thread_indices(assignment->value, depth + 1, found);
    }
  }
}

std::vector<NamedLine> FunctionText::thread_indices(WordSpan words) const {
  std::vector<NamedLine> found;
  add_thread_indices(words, 0, found);
  return found;
}

std::vector<NamedLine> FunctionText::thread_indices() const {
  std::vector<NamedLine> found;
  for (const Line& line : lines_ | std::views::reverse) {
    const std::vector<WordSpan> sides = split_at(line.statement(), "=");
    if (sides.size() > 1 && !sides[0].empty() && is_name(sides[0].back()) && has_word(sides[1], "threadIdx"))
      add_unique(found, {std::string(sides[0].back()), {file_, line.number}});
  }
  return found;
}

}  // namespace coalesce
