#include <algorithm>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/source/kernel_lines.hpp"
#include "analysis/source/operands.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

bool is_digits(std::string_view word) {
  return word.find_first_not_of("0123456789") == std::string_view::npos;
}

// As in `x * 0.5`. One that only sets a variable is converted by the compiler.
bool computes_with_double(WordSpan words) {
  const auto is_operator = [&](std::size_t at) {
    return at < words.size() && is_among(words[at], {"*", "/", "+", "-"});
  };
  for (std::size_t at = 1; at + 1 < words.size(); ++at) {
    if (is_among(words[at], {"M_PI", "M_E"})) return true;
    if (words[at] != "." || !is_digits(words[at - 1]) || is_name(words[at + 1])) continue;
    const bool has_fraction = is_digits(words[at + 1].substr(0, 1));
    if (has_fraction && !is_digits(words[at + 1])) continue;
    const bool follows_value = at > 2 && is_operator(at - 2) && !is_among(words[at - 3], {"=", "(", ","});
    if (follows_value || is_operator(at + (has_fraction ? 2 : 1))) return true;
  }
  return false;
}

// Those that --use_fast_math makes cheaper, if their arguments are floats.
bool has_fast_twin(std::string_view name) {
  if (name.ends_with('f')) name.remove_suffix(1);
  return is_among(name, {"sqrt", "exp", "exp10", "log", "log2", "log10", "sin", "cos", "tan", "sincos", "pow",
                         "tanh", "curand_normal"});
}

// A typedef or a template hides it in the source, but not in the arguments' types.
bool mentions_type(const Evidence& evidence, const std::vector<KernelLine>& lines, std::string_view type) {
  const auto names_it = [&](std::string_view word) { return word.starts_with(type); };
  return std::ranges::any_of(
             lines, [&](const KernelLine& line) { return std::ranges::any_of(line.words, names_it); }) ||
         std::ranges::any_of(evidence.groups,
                             [&](const AccessGroup& group) { return names_it(group.pointee.name); });
}

// The compiler multiplies by the reciprocal of a power of two by itself.
bool is_exact_already(WordSpan divisor) {
  return !divisor.empty() && is_among(divisor[0], {"2", "4", "8", "16"}) &&
         (divisor.size() < 3 || is_among(divisor[2], {"0", "0f"}));
}

// Those in loops, which outweigh the others, come first.
std::vector<SourceLocation> costliest_first(std::vector<const KernelLine*> lines) {
  std::ranges::stable_partition(lines, &KernelLine::is_in_loop);
  std::vector<SourceLocation> places;
  for (const KernelLine* line : lines) add_unique(places, line->source);
  return places;
}

// Those that a line declares as floats, or as arrays of them.
std::set<std::string_view> floats_in(const std::vector<KernelLine>& lines) {
  std::set<std::string_view> names{"float"};
  for (const KernelLine& line : lines) {
    bool is_declaring = false;
    for (const WordSpan part : split_at(line.words, ",")) {
      for (std::size_t at = 0; at + 1 < part.size(); ++at) {
        if (!part[at].starts_with("float")) continue;
        const auto name = std::find_if(&part[at + 1], part.data() + part.size(), is_name);
        if (name != part.data() + part.size() && part[at + 1] != ")") names.insert(*name);
        is_declaring |= at <= 1;
      }
      if (is_declaring && part.size() > 1 && part[1] == "=") names.insert(part[0]);
    }
  }
  return names;
}

std::optional<Finding> in_single_precision(const Evidence& evidence, const std::vector<KernelLine>& lines) {
  const std::set<std::string_view> floats = floats_in(lines);
  common::CheaperMath fix;
  std::vector<const KernelLine*> costly;
  for (const KernelLine& line : lines) {
    const WordSpan words = line.words;
    if (computes_with_double(words)) {
      fix.with_doubles.push_back(line_of(line.source));
      costly.push_back(&line);
    }
    for (std::size_t at = 0; at + 1 < words.size() && !evidence.profile.has_fast_math; ++at) {
      const WordSpan divisor = words[at] == "/" ? divisor_at(words, at) : WordSpan();
      const bool divides =
          !is_exact_already(divisor) && std::ranges::any_of(divisor, [&](std::string_view word) {
            return floats.contains(word) || word.ends_with("0f") || has_fast_twin(word);
          });
      if (!divides && (words[at + 1] != "(" || !has_fast_twin(words[at]))) continue;
      add_unique(fix.calls, std::string(words[at]));
      costly.push_back(&line);
    }
  }
  // Where a loop does most of the work, the counted instructions are its own.
  constexpr double most_passes = 16;
  const bool loops = !evidence.loops.empty() &&
                     evidence.loops.front().passes() > most_passes * warps_counted_in(evidence.profile);
  if (costly.empty() || (loops && std::ranges::none_of(costly, &KernelLine::is_in_loop))) return std::nullopt;
  const RemarkKind seen = fix.with_doubles.empty() ? RemarkKind::math_is_precise : RemarkKind::math_is_double;
  return finding_at_lines(evidence, costliest_first(costly), remark(seen), fix);
}

// No flag makes these cheaper, but some divisions need not be made.
std::optional<Finding> in_double_precision(const Evidence& evidence, const std::vector<KernelLine>& lines) {
  constexpr std::size_t fewest_divisions = 2;
  const bool has_loop = std::ranges::any_of(lines, &KernelLine::is_in_loop);
  std::vector<const KernelLine*> by_root, by_constant;
  for (const KernelLine& line : lines) {
    if (!has_word(line.words, "/") || has_word(line.words, "int")) continue;
    const FunctionText function(evidence.recording.source_lines, line.source);
    const Words arguments = function.kernel_parameters();
    const auto never_changes = [&](std::string_view name) {
      return has_word(arguments, name) || name == "double" || function.value_of(name) ||
             (is_in_capitals(name) && !function.has_parameter(name) && !function.loop_over({&name, 1}));
    };
    for (std::size_t at = 0; at + 1 < line.words.size(); ++at) {
      if (line.words[at] != "/") continue;
      const WordSpan divisor = divisor_at(line.words, at);
      const auto names = function.names_behind(divisor);
      const auto is_loaded = [&](std::string_view name) {
        return has_word(function.value_of(name).value_or(WordSpan()), "[");
      };
      if (names.contains("sqrt") && line.is_in_loop == has_loop) {
        by_root.push_back(&line);
      } else if (!has_word(divisor, "[") && !is_exact_already(divisor) &&
                 std::ranges::all_of(names, never_changes) && std::ranges::none_of(names, is_loaded)) {
        by_constant.push_back(&line);
      }
    }
  }
  if (!by_root.empty())
    return finding_at_lines(evidence, costliest_first(by_root), remark(RemarkKind::divides_by_root),
                            common::AvoidDivision{{}, common::AvoidDivision::By::root});
  if (by_constant.size() < fewest_divisions && std::ranges::none_of(by_constant, &KernelLine::is_in_loop))
    return std::nullopt;
  return finding_at_lines(evidence, costliest_first(by_constant), remark(RemarkKind::divides_by_constant),
                          common::AvoidDivision{});
}

// Without counters: the accesses leave most of the time unexplained, and a loop calls such a function.
bool may_hide_calls(const Pressure& now, const std::vector<KernelLine>& lines) {
  constexpr double most_memory_share = 0.25, shortest_seconds = 20e-6;
  return now.memory_share() <= most_memory_share && now.busy_seconds >= shortest_seconds &&
         std::ranges::any_of(lines, [](const KernelLine& line) {
           return line.is_in_loop && std::ranges::any_of(line.words, has_fast_twin);
         });
}

// Nothing if the lines' costs are not known, or this one has no instruction.
LineCost cost_of(const Evidence& evidence, const SourceLocation& line) {
  const auto found = std::ranges::find(evidence.line_costs, line, &LineCost::source);
  return found != evidence.line_costs.end() ? *found : LineCost{};
}

// A declaration says little, where the code that runs most has no double.
bool computes_in_doubles(const Evidence& evidence, const std::vector<KernelLine>& lines) {
  constexpr double least_share = 0.03;
  double share = 0;
  for (const LineCost& line : evidence.line_costs)
    share += line.doubles * line.share / std::max(line.instructions, 1.0);
  return mentions_type(evidence, lines, "double") && (evidence.line_costs.empty() || share >= least_share);
}

// Of the launch's instructions, the most that the edit could save at the finding's lines.
double most_saved_at(const Evidence& evidence, const Finding& finding, bool in_doubles) {
  // Only doubles are bounded by the special function unit: a float's exact sine or logarithm is a polynomial.
  constexpr double saved_for_a_special = 28;
  double share = evidence.line_costs.empty() ? 1 : 0;
  for (const Site& site : finding.sites) {
    const LineCost line = cost_of(evidence, site.source.value());
    // In double precision, a function beside the division keeps its cost.
    const auto stays = [](std::string_view word) { return has_fast_twin(word) && word != "sqrt"; };
    const double most_of_a_line = in_doubles && std::ranges::any_of(words_in(site.text), stays) ? 0.2 : 0.7;
    const double saved =
        in_doubles ? saved_for_a_special * line.specials / std::max(line.instructions, 1.0) : 1;
    share += line.share * std::min(most_of_a_line, saved);
  }
  return share;
}

}  // namespace

// The time goes on exact divisions and functions, or on constants that are doubles among floats.
std::vector<Finding> precise_math(const Evidence& evidence) {
  // Each exact result takes one instruction of the special function unit, and about this many that refine it.
  constexpr double instructions_saved_each = 9, most_saved = 0.5, least_l1_limit = 0.5;
  constexpr double saved_in_double = 14, most_saved_in_double = 0.45, least_share_in_double = 0.85;
  const auto now = pressure_of(evidence);
  if (!now) return {};
  std::vector<KernelLine> lines = lines_of_kernel(evidence.recording.source_lines, evidence.profile);
  std::erase_if(lines, [](const KernelLine& line) { return line.is_one_case || has_word(line.words, "\""); });
  const bool has_doubles = computes_in_doubles(evidence, lines);
  if (!has_doubles && !mentions_type(evidence, lines, "float")) return {};
  constexpr double least_line_share = 0.005;
  std::erase_if(lines, [&](const KernelLine& line) {
    return !evidence.line_costs.empty() && cost_of(evidence, line.source).share < least_line_share &&
           std::ranges::none_of(line.words, [](std::string_view word) { return word.starts_with("float"); });
  });
  const Workload& work = now->work;
  auto finding = (has_doubles ? in_double_precision : in_single_precision)(evidence, lines);
  if (!finding) return {};
  finding->advice.after = remark(RemarkKind::fewer_instructions);
  if (!now->measured.instructions) {
    if (has_doubles || !may_hide_calls(*now, lines)) return {};
    finding->advice.gain = {.why = remark(RemarkKind::calls_not_counted),
                            .range = Bounds{1, 1 / (1 - most_saved)}};
    return {*finding};
  }
  if (now->l1_share() > std::max(now->instruction_share(), least_l1_limit)) return {};
  const double special_share = work.special_instructions / work.instructions;
  // Doubles take longer than their count shows, and loads wait behind each division's branch.
  const double part =
      has_doubles ? std::min(most_saved_in_double, saved_in_double * special_share) *
                        std::max(now->instruction_share(), least_share_in_double)
                  : std::min(most_saved, instructions_saved_each * special_share) * now->instruction_share();
  const double at_lines = most_saved_at(evidence, *finding, has_doubles);
  finding->advice.gain = now->gain_without(std::min({part, at_lines, 1 - now->l1_share()}));
  std::ranges::stable_sort(finding->sites, std::greater(),
                           [&](const Site& site) { return cost_of(evidence, site.source.value()).share; });
  return {*finding};
}

}  // namespace coalesce
