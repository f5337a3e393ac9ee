#include "analysis/findings.hpp"

#include <algorithm>
#include <map>

#include "analysis/advice.hpp"
#include "analysis/assessment.hpp"
#include "analysis/figures.hpp"
#include "analysis/struct_info.hpp"
#include "analysis/user_line.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

std::string type_name_of(const Types& types, const Assessed& member) {
  if (member.diagnosis->struct_type) return types[member.diagnosis->struct_type->type].name;
  return member.group->pointee.kind == Pointee::Kind::structure ? member.group->pointee.name : "";
}

// The compiler merges equal fields of at least 4 bytes, unless a possibly overlapping access comes between.
bool merges_unaided(const Assessed& member) {
  const auto& pieces = member.diagnosis->pieces;
  const std::uint64_t width = pieces.front().width;
  const bool uniform = width >= 4 && pieces.size() * width == member.diagnosis->struct_bytes &&
                       std::ranges::count(pieces, width, &Span::width) == std::ssize(pieces);
  // The group's instructions are in order, and lie in the profile's array.
  const auto& own = member.group->instructions;
  const bool interleaved = std::any_of(
      own.front(), own.back(), [&](const Instruction& other) { return other.kind != member.group->kind; });
  return uniform && !interleaved && !member.group->loops_over_element;
}

AdviceContext context_of(const Types& types, const std::vector<Assessed>& all, const Members& members) {
  const AccessGroup& lead = *members.front()->group;
  AdviceContext context{.type_name = type_name_of(types, *members.front()), .alignas_suffices = true};
  for (const Assessed* member : members) {
    (member->group->kind == AccessKind::load ? context.loads : context.stores) = true;
    context.alignas_suffices = context.alignas_suffices && merges_unaided(*member);
  }
  context.is_stencil = std::ranges::any_of(all, [&](const Assessed& other) {
    const std::uint64_t apart =
        first_address(other.group->elements.front()) - first_address(lead.elements.front());
    return other.group != &lead && other.group->kind == lead.kind &&
           std::min(apart, ~apart + 1) < sector_bytes;
  });
  return context;
}

std::vector<Site> sites_of(const Recording& recording, const Members& members) {
  struct Share {
    Site site;
    Cost now, after;
  };
  std::map<std::pair<std::optional<SourceLocation>, std::uint64_t>, Share> shares;
  for (const Assessed* member : members) {
    const AccessGroup& group = *member->group;
    for (const Instruction* instruction : group.instructions) {
      const auto line = user_line(instruction->source);
      const std::uint64_t offset = group.instructions.front()->offset;
      Share& share = shares.try_emplace({line, line ? 0 : offset}, Share{{.source = line, .offset = offset}})
                         .first->second;
      add_unique(share.site.kinds, group.kind);
      share.now += {static_cast<double>(instruction->traffic->sectors),
                    static_cast<double>(instruction->traffic->bytes)};
      share.after += member->after * (static_cast<double>(instruction->traffic->bytes) / member->now.bytes);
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

Finding make_finding(const Recording& recording, const Kernel& kernel, const AccessProfile& profile,
                     const std::vector<Assessed>& all, const Members& members) {
  const Types& types = recording.types;
  const AccessGroup& group = *members.front()->group;
  const Diagnosis& diagnosis = *members.front()->diagnosis;
  AdviceContext context = context_of(types, all, members);
  context.warps_span_rows = profile.launch.block.x < warp_size && profile.launch.block.y > 1;
  Finding finding{.cause = diagnosis.cause,
                  .engine = profile.engine,
                  .seen = describe(types, group, diagnosis, context),
                  .sites = sites_of(recording, members),
                  .allocation = group.instructions.front()->allocation,
                  .element_bytes = diagnosis.struct_bytes,
                  .fix = advise(types, group, diagnosis, context),
                  .gain = gain_of(recording, kernel, profile, all, members, &Assessed::after),
                  .picture = picture_of({group.elements, group.spans}),
                  .picture_after = picture_of(diagnosis.after)};
  if (group.pointee.pointer != nullptr) finding.parameter = group.pointee.pointer->parameter;
  if (diagnosis.cause == Cause::strided) finding.step_bytes = diagnosis.lanes.step;
  if (!context.type_name.empty()) {
    std::vector<Span> used;
    for (const Assessed* member : members)
      used.insert(used.end(), member->diagnosis->pieces.begin(), member->diagnosis->pieces.end());
    finding.type = diagnosis.struct_type
                       ? describe_struct(types, *diagnosis.struct_type, group.pointee.name, used)
                       : StructInfo{.name = context.type_name};
  }
  for (const AccessKind kind : all_kinds) {
    if (std::ranges::none_of(members, [&](const Assessed* member) { return member->group->kind == kind; }))
      continue;
    const Cost now = kernel_cost(all, kind, {}, &Assessed::after);
    const Cost after = kernel_cost(all, kind, members, &Assessed::after);
    finding.changes.push_back(
        {kind, efficiency_of(now.bytes, now.sectors), efficiency_of(after.bytes, after.sectors)});
  }
  if (diagnosis.after_by_warp) {
    AdviceContext of_element = context;
    of_element.type_name = group.element_type ? types[group.element_type->type].name : context.type_name;
    finding.further_fix = advise_warp_access(of_element);
    finding.further_gain = gain_of(recording, kernel, profile, all, members, &Assessed::after_by_warp);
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
  const std::vector<AccessGroup> groups = group_accesses(recording.types, kernel, profile);
  KernelFindings result;
  const std::vector<Assessed> all = assess(recording.types, kernel, groups);
  double sectors = 0;
  for (const AccessGroup& group : groups) {
    sectors += static_cast<double>(group.traffic.sectors);
    note_use(result.used, recording.types, group);
  }

  // Groups that one edit would fix make one finding.
  std::map<std::tuple<Cause, std::string, std::uint64_t, std::int64_t>, Members> by_fix;
  for (const Assessed& each : all) {
    if (!each.diagnosis) {
      result.unexplained_share += static_cast<double>(each.group->waste()) / sectors;
      continue;
    }
    const Diagnosis& diagnosis = *each.diagnosis;
    const std::int64_t step = diagnosis.cause == Cause::strided ? diagnosis.lanes.step : 0;
    by_fix[{diagnosis.cause, type_name_of(recording.types, each), diagnosis.struct_bytes, step}].push_back(
        &each);
  }
  for (auto& [key, members] : by_fix) {
    std::ranges::stable_sort(members, std::greater(),
                             [](const Assessed* member) { return member->group->waste(); });
    double waste = 0;
    for (const Assessed* member : members) waste += static_cast<double>(member->group->waste());
    if (waste < negligible_waste / 2 * sectors) continue;
    Finding& finding = result.findings.emplace_back(make_finding(recording, kernel, profile, all, members));
    finding.waste_share = waste / sectors;
    if (const auto scale = scale_to_launch(profile)) finding.waste_bytes = waste * *scale * sector_bytes;
    DataUse& changed = result.changed.emplace_back();
    if (finding.type) changed.types.insert(finding.type->name);
    if (!finding.type && finding.allocation) changed.allocations.insert(finding.allocation->base);
  }
  return result;
}

}  // namespace coalesce
