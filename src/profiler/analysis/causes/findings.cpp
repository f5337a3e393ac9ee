#include "analysis/causes/findings.hpp"

#include <algorithm>
#include <map>

#include "analysis/causes/causes.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

struct Diagnosed {
  const AccessGroup* group;
  std::string_view cause;
  Diagnosis diagnosis;
};

// The groups that one edit would fix, the most wasteful first.
using Members = std::vector<Diagnosed>;

// None if the group wastes nothing to speak of, or its sample requests do not show why.
std::optional<Diagnosed> diagnose(const Evidence& evidence, const AccessGroup& group) {
  if (static_cast<double>(group.waste()) <= negligible_waste * static_cast<double>(group.traffic.sectors))
    return std::nullopt;
  const GroupEvidence seen(evidence, group);
  for (const Cause& cause : causes) {
    if (cause.diagnose == nullptr) continue;
    if (auto diagnosis = cause.diagnose(seen)) return Diagnosed{&group, cause.name, std::move(*diagnosis)};
  }
  return std::nullopt;
}

std::vector<Site> sites_of(const Recording& recording, const Members& members,
                           const ReplayedLaunch& replayed) {
  struct Share {
    Site site;
    Cost now, after;
  };
  std::map<std::pair<std::optional<SourceLocation>, std::uint64_t>, Share> shares;
  for (const Diagnosed& member : members) {
    const AccessGroup& group = *member.group;
    const ReplayedGroup& costs = *std::ranges::find(replayed.groups, &group, &ReplayedGroup::group);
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
  std::vector<Site> sites;
  for (auto& [key, share] : shares) {
    Site& site = sites.emplace_back(std::move(share.site));
    site.efficiency = efficiency_of(share.now.bytes, share.now.sectors);
    site.efficiency_after = efficiency_of(share.after.bytes, share.after.sectors);
    if (site.source && recording.source_lines.contains(*site.source))
      site.text = recording.source_lines.at(*site.source);
  }
  return sites;
}

ReplayedLaunch replay_under(const Fix& fix, const Members& members, ReplayedLaunch launch) {
  launch.fix = fix;
  for (const Diagnosed& member : members) {
    const bool is_further = fix.kind != member.diagnosis.fix.kind && member.diagnosis.further;
    ReplayedGroup& each = *std::ranges::find(launch.groups, member.group, &ReplayedGroup::group);
    each.after = cost_under(is_further ? *member.diagnosis.further : member.diagnosis.fix,
                            launch.recording.types, *member.group);
    each.is_changed = true;
  }
  if (members.size() == launch.groups.size()) launch.thread_factor = members.front().diagnosis.thread_factor;
  return launch;
}

Advice advice_from(const ReplayedLaunch& replayed, const std::vector<Site>& sites) {
  Advice advice{.fix = replayed.fix, .gain = predict_gain(replayed)};
  for (const Site& site : sites) {
    if (site.source) advice.fix.accesses.push_back({site.source->file, site.source->line});
  }
  Cost fixed;
  std::set<AccessKind> kinds;
  for (const ReplayedGroup& each : replayed.groups) {
    if (!each.is_changed) continue;
    fixed += each.after;
    kinds.insert(each.group->kind);
    (each.group->kind == AccessKind::load ? advice.fix.loads : advice.fix.stores) = true;
  }
  advice.efficiency_after = efficiency_of(fixed.bytes, fixed.sectors);
  for (const AccessKind kind : kinds) {
    const Cost now = replayed.total(kind, &ReplayedGroup::before);
    const Cost after = replayed.total(kind, &ReplayedGroup::after);
    advice.changes.push_back(
        {kind, efficiency_of(now.bytes, now.sectors), efficiency_of(after.bytes, after.sectors)});
  }
  return advice;
}

Finding make_finding(const Members& members, const ReplayedLaunch& unchanged) {
  const Types& types = unchanged.recording.types;
  const AccessGroup& group = *members.front().group;
  const Diagnosis& diagnosis = members.front().diagnosis;
  const ReplayedLaunch replayed = replay_under(diagnosis.fix, members, unchanged);
  Finding finding{.cause = members.front().cause,
                  .engine = unchanged.profile.engine,
                  .seen = diagnosis.seen,
                  .sites = sites_of(unchanged.recording, members, replayed),
                  .allocation = group.instructions.front()->allocation,
                  .element_bytes = diagnosis.fix.size,
                  .step_bytes = diagnosis.step,
                  .picture = picture_of({group.elements, group.spans}),
                  .picture_after = picture_of(plan_under(diagnosis.fix, types, group))};
  finding.advice = advice_from(replayed, finding.sites);
  finding.advice.price = diagnosis.price;
  if (diagnosis.further)
    finding.further = advice_from(replay_under(*diagnosis.further, members, unchanged), finding.sites);
  if (group.pointee.pointer != nullptr) finding.parameter = group.pointee.pointer->parameter;
  std::vector<Span> used;
  for (const Diagnosed& member : members) {
    finding.advice.fix.moves_whole |= member.diagnosis.fix.moves_whole;
    if (const auto& use = member.diagnosis.of_struct)
      used.insert(used.end(), use->pieces.begin(), use->pieces.end());
  }
  if (diagnosis.of_struct && diagnosis.of_struct->object) {
    finding.type = describe_struct(types, *diagnosis.of_struct->object, group.pointee.name, used);
  } else if (group.pointee.kind == Pointee::Kind::structure) {
    finding.type = StructInfo{.name = group.pointee.name};
  }
  return finding;
}

void note_use(DataUse& use, const Types& types, const AccessGroup& group) {
  if (group.pointee.kind == Pointee::Kind::structure) use.types.insert(group.pointee.name);
  if (const auto& allocation = group.instructions.front()->allocation)
    use.allocations.insert(allocation->base);
  if (!group.element_type) return;
  for (const Span& span : group.spans) {
    for (const Subobject& object : objects_at(types, group.element_type->type, span.offset)) {
      if (types[object.type].kind == TypeKind::structure) use.types.insert(types[object.type].name);
    }
  }
}

}  // namespace

KernelFindings find_causes(const Recording& recording, const Kernel& kernel, const AccessProfile& profile) {
  const Evidence evidence{recording, kernel, profile, group_accesses(recording.types, kernel, profile)};
  KernelFindings result;
  double sectors = 0;
  for (const AccessGroup& group : evidence.groups) sectors += static_cast<double>(group.traffic.sectors);

  std::map<std::tuple<std::ptrdiff_t, std::string, std::uint64_t, std::int64_t>, Members> by_fix;
  for (const AccessGroup& group : evidence.groups) {
    note_use(result.used, recording.types, group);
    auto found = diagnose(evidence, group);
    if (!found) {
      result.unexplained_share += static_cast<double>(group.waste()) / sectors;
      continue;
    }
    const Diagnosis& diagnosis = found->diagnosis;
    const bool names_pointee = !diagnosis.of_struct && group.pointee.kind == Pointee::Kind::structure;
    by_fix[{std::ranges::find(causes, found->cause, &Cause::name) - causes.begin(),
            names_pointee ? group.pointee.name : diagnosis.fix.type, diagnosis.fix.size,
            diagnosis.step.value_or(0)}]
        .push_back(std::move(*found));
  }
  ReplayedLaunch unchanged{recording, kernel, profile};
  if (!by_fix.empty()) unchanged.groups = replay_groups(evidence.groups);
  for (auto& [key, members] : by_fix) {
    std::ranges::stable_sort(members, std::greater(),
                             [](const Diagnosed& member) { return member.group->waste(); });
    double waste = 0;
    for (const Diagnosed& member : members) waste += static_cast<double>(member.group->waste());
    if (waste < negligible_waste / 2 * sectors) continue;
    Finding& finding = result.findings.emplace_back(make_finding(members, unchanged));
    finding.waste_share = waste / sectors;
    if (const auto scale = scale_to_launch(profile)) finding.waste_bytes = waste * *scale * sector_bytes;
  }
  for (const Cause& cause : causes) {
    if (cause.find == nullptr) continue;
    for (Finding& finding : cause.find(evidence))
      result.findings.emplace_back(std::move(finding)).cause = cause.name;
  }
  return result;
}

}  // namespace coalesce
