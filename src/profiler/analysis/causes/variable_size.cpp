#include <fmt/format.h>

#include <algorithm>

#include "analysis/access/arguments.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/pressure.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

// How long a loop is, if its header shows that only small arguments and constants decide that.
struct SetLength {
  std::vector<std::string> arguments;
  std::uint64_t iterations = 0;
};

std::optional<SetLength> set_length_of(const Evidence& evidence, const BusyLoop& loop) {
  constexpr std::uint64_t largest_size = 64;
  const std::vector<WordSpan> parts = split_at(loop.header, ";");
  if (parts.size() != 3 || has_word(loop.header, "[") || loop.step.contains("blockDim") ||
      loop.start.contains("threadIdx") != loop.bound.contains("threadIdx"))
    return std::nullopt;
  std::set<std::string_view> names = loop.start;
  names.insert(loop.bound.begin(), loop.bound.end());
  if (std::ranges::any_of(names, [](std::string_view name) { return is_among(name, {"min", "max"}); }))
    return std::nullopt;
  SetLength found;
  for (const auto& [name, argument] :
       arguments_of(evidence, loop.accesses.front().instruction->source.back())) {
    if (!names.contains(name)) continue;
    const std::uint64_t value = argument.value_in(evidence.profile.launch);
    if (value == 0 || value > largest_size || !has_few_values(evidence.kernel, argument)) return std::nullopt;
    found.arguments.push_back(fmt::format("{} = {}", name, value));
    const bool is_radius = has_word(parts[0], "-") && has_word(parts[0], name);
    found.iterations = std::max(found.iterations, is_radius ? 2 * value + 1 : value);
  }
  return found.arguments.empty() ? std::nullopt : std::optional(found);
}

// Whether an outer loop makes each thread load the same few values of its own again.
bool repeats_loads(const Evidence& evidence, const BusyLoop& loop, const AccessGroup& group) {
  const Instruction* load = group.instructions.front();
  if (group.kind != AccessKind::load || group.traffic.sectors == group.traffic.requests ||
      !loop.holds(load) || load->source.size() != 1)
    return false;
  const std::string array = facts_of(evidence, group).array;
  const FunctionText function(evidence.recording.source_lines, load->source.front());
  const WordSpan line = function.last_line();
  for (std::size_t at = 1; at < line.size(); ++at) {
    if (line[at] != "[" || line[at - 1] != array) continue;
    const auto names = function.names_behind(line.subspan(at, closing(line, at) - at));
    const auto repeats_it = [&](const BusyLoop& outer) {
      const auto only_reads = [](const LoopAccess& each) {
        return each.instruction->kind == AccessKind::load;
      };
      return outer.holds(load) && !names.contains(outer.counter.name) &&
             std::ranges::all_of(outer.accesses, only_reads);
    };
    if (names.contains(loop.counter.name) && std::ranges::any_of(evidence.loops, repeats_it)) return true;
  }
  return false;
}

// Of the time, if the loop is all that the kernel does. These were measured on 25 kernels.
double part_saved_in(const Evidence& evidence, const Pressure& now, const BusyLoop& loop,
                     std::uint64_t iterations) {
  // The compiler unrolls longer loops by four as it is.
  constexpr std::uint64_t most_iterations = 10;
  constexpr double by_registers = 0.55, by_fewer_instructions = 0.26, least_instruction_share = 0.45,
                   most_l1_share = 0.85;
  const auto is_atomic = [](const LoopAccess& each) { return each.instruction->kind == AccessKind::atomic; };
  if (std::ranges::any_of(loop.accesses, is_atomic)) return 0;
  if (std::ranges::any_of(evidence.groups,
                          [&](const AccessGroup& group) { return repeats_loads(evidence, loop, group); }))
    return by_registers;
  return iterations <= most_iterations && now.share(Limit::arithmetic) >= least_instruction_share &&
                 now.l1_share() <= most_l1_share
             ? by_fewer_instructions
             : 0;
}

// Whether local arrays make most of the traffic, and no search or stack picks their elements.
bool frees_local_arrays(const Evidence& evidence) {
  const auto follows_data = [&](const Instruction& access) {
    if (!access.traffic || access.local_use != LocalUse::computed || access.source.empty()) return false;
    const FunctionText function(evidence.recording.source_lines, access.source.front());
    const auto is_nested = [](std::string_view word, std::string_view next) {
      return word == "]" && next == "]";
    };
    return function.any_line([](WordSpan words) { return has_word(words, "while"); }) ||
           has_word(function.last_line(), "%") ||
           std::ranges::adjacent_find(function.last_line(), is_nested) != function.last_line().end();
  };
  return works_on_local_arrays(evidence) &&
         std::ranges::none_of(evidence.profile.instructions[MemorySpace::local], follows_data);
}

}  // namespace

// The busiest loops are short, but the compiler cannot know that.
std::vector<Finding> variable_size(const Evidence& evidence) {
  constexpr double least_share = 0.05, saved_with_arrays = 0.6;
  const auto now = evidence.loops.empty() ? std::nullopt : pressure_of(evidence);
  if (!now) return {};
  common::ConstantSizes fix;
  std::vector<NamedLine> loops;
  std::vector<Part> parts;
  double part_saved = 0;
  bool has_local_array = false;
  for (const BusyLoop& loop : evidence.loops) {
    const bool is_local = std::ranges::count(loop.accesses, MemorySpace::local, &LoopAccess::space) > 0;
    const auto length = loop.share >= least_share || is_local ? set_length_of(evidence, loop) : std::nullopt;
    if (!length) continue;
    for (const std::string& argument : length->arguments) add_unique(fix.arguments, argument);
    if (!loop.is_innermost) continue;
    loops.push_back(loop.counter);
    has_local_array |= is_local;
    part_saved += loop.share * part_saved_in(evidence, *now, loop, length->iterations);
    std::ranges::copy(parts_of(loop), std::back_inserter(parts));
  }
  if (parts.empty()) return {};
  // Loads that go take their traffic with them.
  if (has_local_array && frees_local_arrays(evidence)) part_saved = saved_with_arrays;
  const Gain gain = part_saved > saved_with_arrays / 2 ? now->gain_at((1 - part_saved) * now->busy_seconds)
                                                       : now->gain_without(part_saved);
  Finding finding = finding_at(evidence, parts, remark(RemarkKind::bounds_are_arguments, fix.arguments), fix);
  finding.advice.places.arrays.clear();
  finding.advice.places.loops = loops;
  finding.advice.after = remark(RemarkKind::fewer_instructions);
  finding.advice.gain = gain;
  return {finding};
}

}  // namespace coalesce
