#include "analysis/causes/finding_parts.hpp"

#include <algorithm>
#include <map>

#include "analysis/results/figures.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/collections.hpp"
#include "recording/launch_times.hpp"

namespace coalesce {

Finding finding_at(const Evidence& evidence, const std::vector<Part>& parts, Remark seen, Fix fix) {
  struct Line {
    Site site;
    Part sum;
  };
  std::vector<Line> lines;
  std::map<std::pair<std::optional<SourceLocation>, std::uint64_t>, std::size_t> places;
  for (const Part& part : parts) {
    const Instruction& instruction = *part.instruction;
    const auto source = user_line(instruction.source);
    const auto [place, is_new] = places.try_emplace({source, source ? 0 : instruction.offset}, lines.size());
    if (is_new) lines.push_back({{.source = source, .offset = instruction.offset}});
    Line& line = lines[place->second];
    add_unique(line.site.kinds, instruction.kind);
    line.sum = {nullptr, line.sum.cost + part.cost, line.sum.cost_after + part.cost_after,
                line.sum.ideal + part.ideal};
  }
  std::ranges::stable_sort(lines, std::greater(),
                           [](const Line& line) { return line.sum.cost - line.sum.cost_after; });

  Finding finding{.engine = evidence.profile.engine, .seen = std::move(seen)};
  for (auto& [site, sum] : lines) {
    if (sum.cost > 0 && sum.ideal > 0) site.efficiency = 100 * sum.ideal / sum.cost;
    if (sum.cost_after > 0 && sum.ideal > 0)
      site.efficiency_after = std::min(100.0, 100 * sum.ideal / sum.cost_after);
    if (site.source) {
      common::accesses_of(fix).push_back(line_of(site.source));
      if (const auto text = evidence.recording.source_lines.find(*site.source);
          text != evidence.recording.source_lines.end())
        site.text = text->second;
    }
    finding.sites.push_back(std::move(site));
  }
  finding.advice = {std::move(fix), {evidence.origin.language}};
  for (const AccessGroup& group : evidence.groups) {
    if (std::ranges::count(parts, group.instructions.front(), &Part::instruction) == 0) continue;
    if (const std::string array = facts_of(evidence, group).array; !array.empty())
      add_unique(finding.advice.places.arrays, array);
  }
  return finding;
}

void add_parts(const AccessGroup& group, double kept, std::vector<Part>& parts) {
  for (const Instruction* instruction : group.instructions) {
    const auto sectors = static_cast<double>(instruction->traffic->sectors);
    parts.push_back({instruction, sectors, kept * sectors});
  }
}

std::vector<Part> parts_of(const BusyLoop& loop) {
  std::vector<Part> parts;
  parts.reserve(loop.accesses.size());
  for (const LoopAccess& each : loop.accesses) parts.push_back({each.instruction, each.requests});
  return parts;
}

Finding launch_finding(const ReplayedLaunch& launch, const Gain& gain, Remark seen, Fix fix) {
  const Evidence& evidence = launch.seen;
  std::vector<Part> parts;
  for (const AccessGroup& group : evidence.groups) add_parts(group, 0, parts);
  Finding finding = finding_at(evidence, parts, std::move(seen), std::move(fix));
  finding.advice.gain = gain;
  Places& places = finding.advice.places;
  places.arrays.clear();
  places.thread_indices = thread_indices_in(evidence);
  const Launch& shape = evidence.profile.launch;
  places.launch = {shape.grid.value_or(Dim3{}), shape.block};
  return finding;
}

Finding finding_at_lines(const Evidence& evidence, const std::vector<SourceLocation>& lines, Remark seen,
                         Fix fix) {
  Finding finding = finding_at(evidence, {}, std::move(seen), std::move(fix));
  for (const SourceLocation& line : lines) {
    finding.sites.push_back({.source = line, .text = evidence.recording.source_lines.at(line)});
    common::accesses_of(finding.advice.fix).push_back(line_of(line));
  }
  return finding;
}

void move_to_lines(const Evidence& evidence, const std::vector<Part>& parts, Finding& finding) {
  common::accesses_of(finding.advice.fix).clear();
  Finding moved = finding_at(evidence, parts, {}, finding.advice.fix);
  finding.sites = std::move(moved.sites);
  finding.advice.fix = std::move(moved.advice.fix);
}

bool works_in_block_strides(const Evidence& evidence) {
  std::set<const Instruction*> inside;
  for (const BusyLoop& loop : evidence.loops) {
    if (!loop.steps_by_block()) continue;
    for (const LoopAccess& each : loop.accesses) inside.insert(each.instruction);
  }
  return !inside.empty() && std::ranges::all_of(evidence.profile.global(), [&](const Instruction& access) {
    return !access.traffic || lanes_share_one_address(access) || inside.contains(&access);
  });
}

Finding resizing(const Evidence& evidence, std::uint32_t threads, const Gain& gain, Remark seen) {
  const Launch& launch = evidence.profile.launch;
  const BusyLoop& loop = *std::ranges::find_if(evidence.loops, &BusyLoop::steps_by_block);
  Finding finding = launch_finding({evidence}, gain, std::move(seen), common::ResizeBlock{{}, threads});
  finding.advice.after =
      remark(RemarkKind::more_threads, threads_of(launch), launch.grid->volume() * threads);
  finding.advice.places.loop = loop.counter;
  move_to_lines(evidence, parts_of(loop), finding);
  return finding;
}

bool lanes_share_one_address(const Instruction& access) {
  return access.traffic->bytes <= access.traffic->requests * access.width;
}

bool is_users_launch(const Evidence& evidence) {
  return evidence.profile.launch.grid && !evidence.groups.empty() && evidence.origin.library.empty() &&
         evidence.origin.language != Language::triton;
}

double least_saving(const Evidence& evidence, double in_launch) {
  constexpr double in_run = 5e-6;
  return std::max(in_launch, in_run / std::max(evidence.launches, 1.0));
}

bool is_clear_gain(const Evidence& evidence, const Gain& gain, double least_speed_up,
                   double least_saved_seconds) {
  const double speed_up = gain.speed_up.value_or(1);
  const double seconds = seconds_of(evidence.kernel, evidence.profile).value_or(0);
  return speed_up >= least_speed_up && seconds * (1 - 1 / speed_up) >= least_saved_seconds;
}

std::set<const AccessGroup*> all_groups_of(const Evidence& evidence) {
  std::set<const AccessGroup*> all;
  for (const AccessGroup& group : evidence.groups) all.insert(&group);
  return all;
}

bool source_mentions(const Evidence& evidence, const AccessGroup& group,
                     std::initializer_list<std::string_view> words) {
  const auto has_any = [&](WordSpan line) { return std::ranges::find_first_of(line, words) != line.end(); };
  return std::ranges::any_of(group.instructions.front()->source, [&](const SourceLocation& frame) {
    return FunctionText(evidence.recording.source_lines, frame).any_line(has_any);
  });
}

std::optional<CountChange> count_change(const Evidence& evidence, std::string_view name, double before,
                                        double after) {
  const auto scale = scale_to_launch(evidence.profile);
  return scale ? std::optional(CountChange{name, *scale * before, *scale * after}) : std::nullopt;
}

common::OnVariable on_variable(const std::optional<Declaration>& declaration) {
  if (!declaration) return {};
  return {.variable = declaration->name, .definition = line_of(declaration->source)};
}

}  // namespace coalesce
