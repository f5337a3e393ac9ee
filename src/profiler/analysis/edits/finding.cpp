#include "analysis/edits/finding.hpp"

#include <algorithm>

#include "analysis/access/plans.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

std::vector<Site> sites_of(const Suspect& suspect, const ReplayedLaunch& replayed) {
  struct Share {
    Site site;
    Cost now, after;
  };
  std::map<std::pair<std::optional<SourceLocation>, std::uint64_t>, Share> shares;
  for (const Diagnosed& member : suspect.members) {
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
  const auto& source = replayed.recording.source_lines;
  std::vector<Site> sites;
  for (auto& [key, share] : shares) {
    Site& site = sites.emplace_back(std::move(share.site));
    site.efficiency = efficiency_of(share.now.bytes, share.now.sectors);
    if (replayed.fix.kind != FixKind::leave_to_library)
      site.efficiency_after = efficiency_of(share.after.bytes, share.after.sectors);
    if (site.source && source.contains(*site.source)) site.text = source.at(*site.source);
  }
  return sites;
}

std::optional<StructInfo> struct_of(const Types& types, const Suspect& suspect) {
  const Diagnosed& lead = suspect.members.front();
  const Pointee& pointee = lead.group->pointee;
  if (!lead.diagnosis.of_struct || !lead.diagnosis.of_struct->object)
    return pointee.kind == Pointee::Kind::structure ? std::optional(StructInfo{.name = pointee.name})
                                                    : std::nullopt;
  std::vector<Span> used;
  for (const Diagnosed& member : suspect.members) {
    const std::vector<Span>& pieces = member.diagnosis.of_struct->pieces;
    used.insert(used.end(), pieces.begin(), pieces.end());
  }
  return describe_struct(types, *lead.diagnosis.of_struct->object, pointee.name, used);
}

}  // namespace

Advice advice_in(const DiagnosedLaunch& launch, const Trial& trial) {
  const LaunchTrial& result = trial.in(launch);
  std::vector<ShapeGain> shapes;
  for (const LaunchTrial& each : trial.launches) {
    if (each.launch->kernel == launch.kernel) shapes.push_back({each.launch->part_of_kernel, &each.gain});
  }
  Advice advice{.fix = trial.fix, .price = trial.price, .gain = over_shapes(result.gain, shapes)};
  Cost fixed;
  std::set<AccessKind> kinds;
  for (const ReplayedGroup& each : result.replayed.groups) {
    if (!each.is_changed) continue;
    fixed += each.after;
    kinds.insert(each.group->kind);
  }
  if (fixed.sectors > 0) advice.efficiency_after = efficiency_of(fixed.bytes, fixed.sectors);
  for (const AccessKind kind : kinds) {
    const Cost now = result.replayed.total(kind, &ReplayedGroup::before);
    const Cost after = result.replayed.total(kind, &ReplayedGroup::after);
    advice.changes.push_back(
        {kind, efficiency_of(now.bytes, now.sectors), efficiency_of(after.bytes, after.sectors)});
  }
  return advice;
}

Finding make_finding(const Case& each, const Trial& trial) {
  const Evidence& evidence = each.launch->evidence;
  const Diagnosed& lead = each.suspect->members.front();
  const AccessGroup& group = *lead.group;
  Finding finding{.cause = lead.cause,
                  .engine = evidence.profile.engine,
                  .seen = lead.diagnosis.seen,
                  .sites = sites_of(*each.suspect, trial.in(*each.launch).replayed),
                  .type = struct_of(evidence.recording.types, *each.suspect),
                  .allocation = group.instructions.front()->allocation,
                  .element_bytes = lead.diagnosis.of_struct ? lead.diagnosis.of_struct->size : 0,
                  .step_bytes = lead.diagnosis.step,
                  .waste_share = each.suspect->waste / each.launch->sectors,
                  .advice = advice_in(*each.launch, trial),
                  .picture = picture_of({group.elements, group.spans})};
  if (group.pointee.pointer != nullptr) finding.parameter = group.pointee.pointer->parameter;
  if (const auto scale = scale_to_launch(evidence.profile))
    finding.waste_bytes = each.suspect->waste * *scale * sector_bytes;
  const PlanAfter after = plan_under(trial.fix, evidence.recording.types, evidence.profile.launch, group);
  if (!after.parts.empty()) finding.picture_after = picture_of(after.parts.front());
  return finding;
}

}  // namespace coalesce
