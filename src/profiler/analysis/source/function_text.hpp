#pragma once

#include <algorithm>
#include <optional>
#include <set>

#include "analysis/results/results.hpp"
#include "analysis/source/words.hpp"

namespace coalesce {

// A `for` statement.
struct LoopText {
  NamedLine counter;
  WordSpan header;
  Words body;
  std::uint32_t last_line = 0;

  bool holds(const SourceLocation& line) const {
    return line.file == counter.source.file && line.line >= counter.source.line && line.line <= last_line;
  }
};

// A function from its head to one line, for look-ups from that line backwards.
class FunctionText {
 public:
  // `source` must outlive this.
  FunctionText(const SourceLines& source, const SourceLocation& last);

  // To the end of the function that `line` is in, as far as its lines are at hand.
  static FunctionText whole(const SourceLines& source, const SourceLocation& line);

  WordSpan last_line() const { return last_; }
  SourceLocation end() const { return {file_, lines_.empty() ? 0 : lines_.front().number}; }

  // In order; none unless the function is a kernel.
  std::vector<std::string_view> kernel_parameters() const;

  bool is_lambda() const;
  bool has_parameter(std::string_view name) const;

  // The names among `words`, and those that they were computed from.
  std::set<std::string_view> names_behind(WordSpan words) const;

  // Whether any line up to the last satisfies `holds`. A statement that is wrapped counts as one.
  bool any_line(const auto& holds) const { return std::ranges::any_of(lines_, holds, &Line::statement); }

  // What `name` was last given, unless that was as the counter of a loop.
  std::optional<WordSpan> value_of(std::string_view name) const;

  // The innermost loop whose counter is among `words`; with no words, the latest loop.
  std::optional<NamedLine> loop_over(WordSpan words) const;
  WordSpan loop_header_over(WordSpan words) const;

  // Whether the rounds of that loop depend on each other. False unless all of its lines are at hand.
  bool loop_carries_state(WordSpan words) const;

  // The loops that hold the last line, the innermost first.
  std::vector<LoopText> loops_around() const;

  // The variables through which `words` depend on threadIdx.
  std::vector<NamedLine> thread_indices(WordSpan words) const;
  // All that are computed from threadIdx itself, in order.
  std::vector<NamedLine> thread_indices() const;

 private:
  struct Line {
    std::uint32_t number = 0;
    Words words;
    Words wrapped;                  // these and those of the lines that they run on into, if there are any
    std::uint32_t last_number = 0;  // of those lines
    bool continues_another = false;

    WordSpan statement() const { return continues_another ? WordSpan() : wrapped.empty() ? words : wrapped; }
  };
  struct Assignment {
    std::uint32_t line = 0;
    WordSpan value;
  };

  void join_wrapped_lines();
  Words head() const;
  const Line* line_of_loop_over(WordSpan words) const;
  std::optional<LoopText> loop_at(const Line& head) const;
  std::optional<Assignment> assignment_of(std::string_view name) const;
  void add_thread_indices(WordSpan words, unsigned depth, std::vector<NamedLine>& found) const;

  const SourceLines& source_;
  std::string file_;
  std::vector<Line> lines_;  // the last first
  WordSpan last_;
};

}  // namespace coalesce
