#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <utility>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/causes/seeding.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/source/kernel_lines.hpp"
#include "recording/finished_share.hpp"

namespace coalesce {
namespace {

// Counted on an H200.
constexpr double instructions_a_float_power = 75, instructions_a_double_power = 180;

// A whole number of one digit, or that and a half: "2", "2.0f", "-1.5".
bool is_plain_exponent(WordSpan words) {
  if (!words.empty() && words.front() == "-") words = words.subspan(1);
  if (words.empty() || words[0].size() != 1 || std::isdigit(static_cast<unsigned char>(words[0][0])) == 0)
    return false;
  return words.size() == 1 ||
         (words[1] == "." &&
          (words.size() == 2 ||
           (words.size() == 3 && is_among(words[2], {"0", "00", "0f", "0F", "f", "5", "5f", "5F"}))));
}

// The power of a constant, as a name in capitals is taken to be, or of a kernel's argument is worked out
// once.
bool varies(WordSpan base, WordSpan arguments) {
  const auto is_lower = [](unsigned char c) { return std::islower(c) != 0; };
  return std::ranges::any_of(base, [&](std::string_view word) {
    return word == "[" || (is_name(word) && !is_among(word, {"float", "double"}) &&
                           !has_word(arguments, word) && std::ranges::any_of(word, is_lower));
  });
}

double instructions_in_powers(const SourceLines& source, const KernelLine& line) {
  const WordSpan words = line.words;
  double instructions = 0;
  for (std::size_t at = 0; at + 1 < words.size() && !line.is_one_case; ++at) {
    if (!is_among(words[at], {"pow", "powf"}) || words[at + 1] != "(" ||
        closing(words, at + 1) == words.size())
      continue;
    const auto arguments = split_at(words.subspan(at + 2, closing(words, at + 1) - at - 2), ",");
    if (arguments.size() != 2 || !is_plain_exponent(arguments[1]) ||
        !varies(arguments[0], FunctionText(source, line.source).kernel_parameters()))
      continue;
    const bool is_float = words[at] == "powf" || std::tolower(arguments[1].back().back()) == 'f';
    instructions += is_float ? instructions_a_float_power : instructions_a_double_power;
  }
  return instructions;
}

// How often the warps pass the busiest line that makes an access. An unrolled loop has several instructions
// for it.
double most_passes(const Evidence& evidence) {
  std::map<std::tuple<std::vector<SourceLocation>, AccessKind, std::uint64_t>, double> by_line;
  for (const AccessGroup& group : evidence.groups)
    by_line[{group.instructions.front()->source, group.kind, group.pointee.start}] +=
        static_cast<double>(group.instructions.front()->traffic->requests);
  double most = warps_counted_in(evidence.profile);
  for (const auto& [line, passes] : by_line) most = std::max(most, passes);
  for (const Instruction& access : evidence.profile.instructions[MemorySpace::shared])
    most = std::max(most, static_cast<double>(access.traffic.value_or(Traffic{}).requests));
  return most * scale_to_launch(evidence.profile).value_or(1);
}

// The compiler does not turn pow(x, 2) into x * x.
std::vector<Finding> powers(const Evidence& evidence) {
  constexpr double most_memory_share = 0.5, least_share = 0.25, most_share = 0.85;
  std::vector<SourceLocation> lines;
  bool is_in_loop = false;
  double each_pass = 0, cheapest = INFINITY;
  for (const KernelLine& line : lines_of_kernel(evidence.recording.source_lines, evidence.profile)) {
    const double instructions = instructions_in_powers(evidence.recording.source_lines, line);
    if (instructions == 0) continue;
    lines.push_back(line.source);
    // Those in a loop outweigh all others.
    if (line.is_in_loop && !std::exchange(is_in_loop, true)) {
      each_pass = 0;
      cheapest = INFINITY;
    }
    if (line.is_in_loop != is_in_loop) continue;
    each_pass += instructions;
    cheapest = std::min(cheapest, instructions);
  }
  const auto now = lines.empty() ? std::nullopt : pressure_of(evidence);
  if (!now || now->memory_share() > most_memory_share) return {};
  const double passes = is_in_loop ? most_passes(evidence) : now->work.warps();
  const double share = passes * each_pass / now->work.instructions;
  // Calls that would take far more than was counted are seldom made, or were moved out of the loop.
  constexpr double most_excess = 3;
  const bool has_unseen_loop = is_in_loop && passes <= now->work.warps();
  if (share * cheapest / each_pass > most_excess || (share < least_share && !has_unseen_loop)) return {};
  const auto gain_without = [&](double part) {
    Limits limits = now->limits;
    limits[Limit::arithmetic] = 0;
    limits[Limit::latency] *= 1 - part;
    return now->gain_at(limits.combined((1 - part) * now->busy_seconds));
  };
  const Gain most = gain_without(most_share);
  if (!is_clear_gain(evidence, most, worthwhile_speed_up)) return {};
  Finding finding = finding_at_lines(
      evidence, lines, remark(RemarkKind::calls_pow, now->work.instructions / now->work.warps()),
      common::MultiplyOut{});
  finding.advice.after = remark(RemarkKind::no_such_calls, "pow");
  finding.advice.gain = has_unseen_loop ? Gain{.why = remark(RemarkKind::calls_not_counted),
                                               .range = Bounds{1, most.speed_up.value_or(1)}}
                                        : gain_without(std::min(share, 1.0) * most_share);
  return {finding};
}

std::vector<Finding> skipping_ahead(const Evidence& evidence) {
  constexpr double least_seeding_speed_up = 1.2, most_share = 0.95;
  const Seeding seeding = seeding_in(evidence);
  const auto now = seeding.calls.empty() ? std::nullopt : pressure_of(evidence);
  if (!now) return {};
  // A sample that was stopped saw mostly the seeding. Where a loop follows, that is what it missed.
  const bool has_loop = std::ranges::any_of(
      lines_of_kernel(evidence.recording.source_lines, evidence.profile), &KernelLine::is_in_loop);
  const double scale =
      has_loop ? 1 / share_of_warps(evidence.profile) : scale_to_launch(evidence.profile).value_or(1);
  const double share = std::min(most_share, scale * seeding.instructions / now->work.instructions);
  const Gain gain = now->gain_at((1 - share) * now->busy_seconds);
  if (!is_clear_gain(evidence, gain, least_seeding_speed_up)) return {};
  Finding finding = finding_at_lines(
      evidence, {seeding.calls.begin(), seeding.calls.end()},
      remark(RemarkKind::skips_ahead, scale * seeding.loads / now->work.warps()), common::SeedAtOnce{});
  finding.advice.after = remark(RemarkKind::no_skipping);
  finding.advice.gain = gain;
  return {finding};
}

}  // namespace

// A call that has a far cheaper equivalent takes much of the time.
std::vector<Finding> costly_call(const Evidence& evidence) {
  if (!evidence.origin.has_users_code() || evidence.origin.language != Language::cuda) return {};
  std::vector<Finding> found = skipping_ahead(evidence);
  std::ranges::move(powers(evidence), std::back_inserter(found));
  return found;
}

}  // namespace coalesce
