#include <fmt/format.h>

#include <algorithm>

#include "analysis/access/arguments.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/source/operands.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

// The lines that one edit would serve.
struct Divisions {
  std::vector<SourceLocation> lines;
  std::vector<std::string> arguments;
  double share = 0;     // of the launch's instructions
  double specials = 0;  // which show that a divisor is not a constant after all

  void add(const LineCost& line) {
    if (std::ranges::count(lines, line.source) > 0) return;
    lines.push_back(line.source);
    share += line.share;
    specials += line.specials;
  }
};

// As in `(i + 1) % n` or `(i + step + n) % n`.
bool wraps_around(WordSpan words, std::size_t sign) {
  const WordSpan sum = dividend_at(words, sign), divisor = divisor_at(words, sign);
  if (words[sign] != "%" || sum.size() < 5 || sum.front() != "(" || divisor.empty() ||
      !is_name(divisor.front()) ||
      std::ranges::any_of(sum, [](std::string_view word) { return is_among(word, {"*", "^", "["}); }))
    return false;
  return has_word(sum, "1") || !std::ranges::search(sum, divisor).empty();
}

// Each as "width = 300". None unless only integer arguments and constants decide the divisor.
std::vector<std::string> arguments_behind(const Evidence& evidence, const FunctionText& function,
                                          WordSpan divisor) {
  constexpr std::uint64_t largest_size = 1U << 24U;  // the bits of any usual float come to more
  const auto arguments = arguments_of(evidence, function.end());
  std::vector<std::string> found;
  for (const std::string_view name : function.names_behind(divisor)) {
    const auto argument = arguments.find(name);
    if (argument == arguments.end()) {
      const auto value = function.value_of(name);
      if (value ? has_word(*value, "[") : !is_in_capitals(name)) return {};
      continue;
    }
    const std::uint64_t value = argument->second.value_in(evidence.profile.launch);
    if (value == 0 || value > largest_size || !has_few_values(evidence.kernel, argument->second)) return {};
    found.push_back(fmt::format("{} = {}", name, value));
  }
  return found;
}

bool declares_integer(WordSpan words) {
  return std::ranges::any_of(words,
                             [](std::string_view word) {
                               return is_among(word, {"int", "unsigned", "long", "size_t", "uint"}) ||
                                      word.ends_with("32_t") || word.ends_with("64_t");
                             }) &&
         !has_word(words, "float") && !has_word(words, "double");
}

}  // namespace

// Lines that divide by an integer which is not a constant run many of the instructions.
std::vector<Finding> integer_division(const Evidence& evidence) {
  constexpr double least_line_share = 0.02, saved_by_comparing = 0.8, saved_by_multiplying = 0.55;
  const SourceLines& source = evidence.recording.source_lines;
  Divisions wrapping, by_arguments;
  for (const LineCost& line : evidence.line_costs) {
    if (line.share < least_line_share) break;
    const FunctionText function(source, line.source);
    const WordSpan words = function.last_line();
    for (std::size_t at = 1; at + 1 < words.size() && !has_word(words, "\""); ++at) {
      if (words[at] != "%" && (words[at] != "/" || !declares_integer(words))) continue;
      if (wraps_around(words, at)) {
        wrapping.add(line);
        continue;
      }
      for (const std::string& argument : arguments_behind(evidence, function, divisor_at(words, at))) {
        by_arguments.add(line);
        add_unique(by_arguments.arguments, argument);
      }
    }
  }
  const bool wraps = wrapping.share > by_arguments.share;
  const Divisions& found = wraps ? wrapping : by_arguments;
  const auto now = found.specials > 0 ? pressure_of(evidence) : std::nullopt;
  if (!now) return {};
  const Fix fix = wraps ? Fix(common::AvoidDivision{{}, common::AvoidDivision::By::wrapping})
                        : common::ConstantSizes{{}, found.arguments, true};
  Finding finding =
      finding_at_lines(evidence, found.lines, remark(RemarkKind::divides_integers, 100 * found.share), fix);
  finding.advice.after = remark(RemarkKind::fewer_instructions);
  const double part_saved = wraps ? saved_by_comparing : saved_by_multiplying;
  finding.advice.gain =
      now->gain_without(std::min(part_saved * found.share * now->instruction_share(), 1 - now->l1_share()));
  return {finding};
}

}  // namespace coalesce
