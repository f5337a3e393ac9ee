#pragma once

#include <map>
#include <optional>
#include <set>

#include "analysis/source/words.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

// Some or all of the lines of a program's files.
using SourceLines = std::map<SourceLocation, std::string>;

// A function from its head to one line, for look-ups from that line backwards.
class FunctionText {
 public:
  // `source` must outlive this.
  FunctionText(const SourceLines& source, const SourceLocation& last);

  WordSpan last_line() const { return last_; }

  // In order; none unless the function is a kernel.
  std::vector<std::string_view> kernel_parameters();

  // What `name` was last given, unless that was as the counter of a loop.
  std::optional<WordSpan> value_of(std::string_view name);

  // "for (...)" of the innermost loop whose counter is among `words`; with no words, of the latest loop.
  std::string loop_over(WordSpan words);

  // Whether the rounds of that loop depend on each other. False unless all of its lines are at hand.
  bool loop_carries_state(WordSpan words);

  // The `n` of `expression < n` or `expression >= n`.
  std::string bound_of(std::string_view expression);

  // The statements through which `words` depend on threadIdx.
  std::vector<std::string> thread_statements(WordSpan words);

  // The lines that answered a look-up. With these alone, the same look-ups get the same answers.
  const std::set<std::uint32_t>& lines_used() const { return used_; }

 private:
  struct Line {
    std::uint32_t number = 0;
    Words words;
  };
  struct Assignment {
    std::string statement;
    WordSpan value;
  };

  const Line* line_of_loop_over(WordSpan words);
  std::optional<Assignment> assignment_of(std::string_view name);
  void add_thread_statements(WordSpan words, unsigned depth, std::vector<std::string>& found);

  const SourceLines& source_;
  std::string file_;
  std::vector<Line> lines_;  // the last first
  WordSpan last_;
  std::set<std::uint32_t> used_;
};

}  // namespace coalesce
