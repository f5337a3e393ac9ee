#include "analysis/edits/finding.hpp"

#include <algorithm>

#include "analysis/gain/gain.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

std::vector<Site> sites_of(const Fault& fault, const ReplayedLaunch& replayed) {
  struct Share {
    Site site;
    Cost now, after;
  };
  std::map<std::pair<std::optional<SourceLocation>, std::uint64_t>, Share> shares;
  for (const Diagnosis& member : fault.diagnoses) {
    const AccessGroup& group = *member.group;
    const ReplayedGroup& costs = replayed.groups[member.group - replayed.groups.front().group];
    for (const Instruction* instruction : group.instructions) {
      const auto line = user_line(instruction->source);
      const std::uint64_t offset = group.instructions.front()->offset;
      Share& share = shares.try_emplace({line, line ? 0 : offset}, Share{{.source = line, .offset = offset}})
                         .first->second;
      add_unique(share.site.kinds, group.kind);
      const auto bytes = static_cast<double>(instruction->traffic->bytes);
      share.now += {static_cast<double>(instruction->traffic->sectors), bytes};
      share.after += costs.after * (bytes / costs.before.bytes);
    }
  }
  const auto& source = replayed.seen.recording.source_lines;
  std::vector<Site> sites;
  for (auto& [key, share] : shares) {
    Site& site = sites.emplace_back(std::move(share.site));
    site.efficiency = efficiency_of(share.now.bytes, share.now.sectors);
    if (replayed.fix.is_edit) site.efficiency_after = efficiency_of(share.after.bytes, share.after.sectors);
    if (site.source && source.contains(*site.source)) site.text = source.at(*site.source);
  }
  return sites;
}

std::optional<StructInfo> struct_of(const Types& types, const Fault& fault) {
  const Diagnosis& lead = fault.lead();
  const Pointee& pointee = lead.group->pointee;
  if (!lead.of_struct || !lead.of_struct->object)
    return pointee.kind == Pointee::Kind::structure ? std::optional(StructInfo{.name = pointee.name})
                                                    : std::nullopt;
  std::vector<Span> used;
  for (const Diagnosis& member : fault.diagnoses) {
    const std::vector<Span>& pieces = member.of_struct->pieces;
    used.insert(used.end(), pieces.begin(), pieces.end());
  }
  return describe_struct(types, *lead.of_struct->object, pointee.name, used);
}

// The finding names all of the fault's arrays, which need not have one stride.
Remark seen_in(const Fault& fault) {
  const Remark& seen = fault.lead().seen;
  std::set<std::int64_t> steps;
  for (const Diagnosis& each : fault.diagnoses) {
    if (each.step && each.seen.kind == RemarkKind::lane_step) steps.insert(std::abs(*each.step));
  }
  return seen.kind == RemarkKind::lane_step && steps.size() > 1
             ? remark(RemarkKind::lane_steps, *steps.begin(), *steps.rbegin())
             : seen;
}

}  // namespace

Advice advice_in(const Evidence& launch, const Trial& trial) {
  const ReplayedLaunch& result = trial.in(launch);
  std::vector<ShapeGain> shapes;
  for (const ReplayedLaunch& each : trial.launches) {
    if (each.seen.kernel_index == launch.kernel_index)
      shapes.push_back({each.seen.part_of_kernel, &each.gain});
  }
  Advice advice = trial.advice;
  advice.gain = over_shapes(result.gain, shapes);
  Cost fixed;
  std::set<AccessKind> kinds;
  for (const ReplayedGroup& each : result.groups) {
    if (!each.is_changed) continue;
    fixed += each.after;
    kinds.insert(each.group->kind);
  }
  if (fixed.sectors > 0) advice.efficiency_after = efficiency_of(fixed.bytes, fixed.sectors);
  for (const AccessKind kind : kinds) {
    const Cost now = result.total(kind, &ReplayedGroup::before);
    const Cost after = result.total(kind, &ReplayedGroup::after);
    advice.changes.push_back(
        {kind, efficiency_of(now.bytes, now.sectors), efficiency_of(after.bytes, after.sectors)});
  }
  return advice;
}

Finding make_finding(const Fault& fault, const Trial& trial) {
  const Evidence& evidence = *fault.launch;
  const Diagnosis& lead = fault.lead();
  const AccessGroup& group = *lead.group;
  Finding finding{.cause = lead.cause,
                  .engine = evidence.profile.engine,
                  .seen = seen_in(fault),
                  .sites = sites_of(fault, trial.in(evidence)),
                  .type = struct_of(evidence.recording.types, fault),
                  .allocation = group.instructions.front()->allocation,
                  .element_bytes = lead.of_struct ? lead.of_struct->size : 0,
                  .step_bytes = lead.step,
                  .waste_share = fault.waste / evidence.sectors,
                  .advice = advice_in(evidence, trial),
                  .picture = picture_of({group.elements, group.spans}, group.traffic)};
  if (group.pointee.pointer != nullptr) finding.parameter = group.pointee.pointer->parameter;
  if (const auto scale = scale_to_launch(evidence.profile))
    finding.waste_bytes = fault.waste * *scale * sector_bytes;
  const auto& replay_fix = trial.in(evidence).fix.replay;
  const PlanAfter after = replay_fix ? replay_fix(evidence, group) : PlanAfter{};
  if (!after.parts.empty()) finding.picture_after = picture_of(after.parts.front());
  return finding;
}

}  // namespace coalesce
