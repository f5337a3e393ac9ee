#include <algorithm>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/pressure.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

bool differs_by_lane(const FunctionText& function, WordSpan index) {
  const auto is_loaded = [&](std::string_view name) {
    return has_word(function.value_of(name).value_or(WordSpan()), "[");
  };
  const auto names = function.names_behind(index);
  return names.contains("threadIdx") || has_word(index, "[") || std::ranges::any_of(names, is_loaded);
}

// Arrays at such an index that the function neither is given nor declares.
std::vector<std::string> tables_on(const FunctionText& function) {
  const WordSpan words = function.last_line();
  std::vector<std::string> tables;
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    const std::string_view name = words[at];
    if (!is_name(name) || words[at + 1] != "[" || (at > 0 && is_among(words[at - 1], {".", ">"}))) continue;
    std::size_t end = at + 1;
    while (end < words.size() && words[end] == "[") end = closing(words, end) + 1;
    const auto declares = [&](std::string_view type, std::string_view next) {
      return next == name && is_name(type) && !is_among(type, {"return", "else"});
    };
    if (end <= words.size() && differs_by_lane(function, words.subspan(at + 2, end - at - 2)) &&
        !function.has_parameter(name) && !function.value_of(name) && !function.any_line([&](WordSpan line) {
          return std::ranges::adjacent_find(line, declares) != line.end();
        }))
      add_unique(tables, std::string(name));
  }
  return tables;
}

}  // namespace

// The constant cache serves one address at a time, and these lanes each want their own.
std::vector<Finding> constant_lookup(const Evidence& evidence) {
  constexpr double cycles_a_lookup = 32, fewest_cycles_in_turns = 8, margin = 1.3, most_saved = 0.75;
  std::vector<SourceLocation> lines;
  std::vector<std::string> tables;
  double lookups = 0;
  for (const LineCost& line : evidence.line_costs) {
    if (line.lookups == 0) continue;
    const std::vector<std::string> named =
        tables_on(FunctionText(evidence.recording.source_lines, line.source));
    if (named.empty()) continue;
    lines.push_back(line.source);
    lookups += line.lookups;
    for (const std::string& table : named) add_unique(tables, table);
  }
  const auto now = lines.empty() ? std::nullopt : pressure_of(evidence);
  if (!now) return {};
  // How many addresses a warp wants is not seen, so only time that nothing else explains can be theirs.
  const common::GpuTraits& gpu = now->measured.gpu;
  const double a_cycle_each = lookups / busy_multiprocessors(gpu, now->work) / gpu.clock_hz;
  if (now->busy_seconds < fewest_cycles_in_turns * a_cycle_each) return {};
  const double most = cycles_a_lookup * a_cycle_each;
  Finding finding = finding_at_lines(evidence, lines, remark(RemarkKind::lanes_look_up_constants),
                                     common::LeaveConstantMemory{});
  finding.advice.places.arrays = tables;
  finding.advice.after = remark(RemarkKind::one_turn);
  finding.advice.gain = now->gain_at(std::max(
      {margin * now->limits.combined(), now->busy_seconds - most, (1 - most_saved) * now->busy_seconds}));
  return {finding};
}

}  // namespace coalesce
