#include "analysis/findings.hpp"

#include <algorithm>
#include <map>

#include "analysis/advice.hpp"
#include "analysis/figures.hpp"
#include "analysis/gain.hpp"
#include "analysis/struct_info.hpp"
#include "analysis/user_line.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

// A group, with its costs scaled from the sample requests to the counted warps.
struct Assessed {
  const AccessGroup* group;
  std::optional<Diagnosis> diagnosis;
  Cost now;
  Cost after;
  Cost after_by_warp;
};

using Members = std::vector<const Assessed*>;

Assessed assess(const Types& types, const std::vector<AccessGroup>& groups, const AccessGroup& group) {
  std::uint64_t widest_seen = 0;
  for (const AccessGroup& other : groups) {
    if (&other != &group && (group.pointee.name.empty() || other.pointee.name != group.pointee.name))
      continue;
    for (const Span& span : other.spans) widest_seen = std::max(widest_seen, span.width);
  }
  Assessed assessed{&group, diagnose(types, group, widest_seen)};
  const Cost sample = replay({group.elements, group.spans}, group.kind);
  if (sample.sectors == 0) return {&group};
  assessed.now = sample * (static_cast<double>(group.traffic.sectors) / sample.sectors);
  assessed.now.bytes = static_cast<double>(group.traffic.bytes);
  if (!assessed.diagnosis) return assessed;

  const auto cost_of = [&](const AccessPlan& plan, bool moves_padding) {
    const Cost cost = replay(plan, group.kind);
    return cost * (assessed.now.bytes / (moves_padding ? sample.bytes : cost.bytes));
  };
  const Diagnosis& diagnosis = *assessed.diagnosis;
  assessed.after = cost_of(diagnosis.after, diagnosis.alignment != 0 || diagnosis.by_warp);
  if (diagnosis.after_by_warp) assessed.after_by_warp = cost_of(*diagnosis.after_by_warp, true);
  return assessed;
}

std::string type_name_of(const Types& types, const Assessed& member) {
  if (member.diagnosis->struct_type) return types[member.diagnosis->struct_type->type].name;
  return member.group->pointee.kind == Pointee::Kind::structure ? member.group->pointee.name : "";
}

// The compiler merges equal fields of at least 4 bytes, unless a possibly overlapping access comes between.
bool merges_unaided(const AccessProfile& profile, const Assessed& member) {
  const auto& pieces = member.diagnosis->pieces;
  const std::uint64_t width = pieces.front().width;
  const bool uniform = width >= 4 && pieces.size() * width == member.diagnosis->struct_bytes &&
                       std::ranges::count(pieces, width, &Span::width) == std::ssize(pieces);
  const auto [first, last] = std::ranges::minmax(member.group->instructions, {}, &Instruction::offset);
  const bool interleaved = std::ranges::any_of(profile.instructions, [&](const Instruction& other) {
    return other.kind != member.group->kind && other.offset > first->offset && other.offset < last->offset;
  });
  return uniform && !interleaved && !member.group->loops_over_element;
}

AdviceContext context_of(const Types& types, const AccessProfile& profile, const std::vector<Assessed>& all,
                         const Members& members) {
  const AccessGroup& lead = *members.front()->group;
  AdviceContext context{.type_name = type_name_of(types, *members.front()), .alignas_suffices = true};
  for (const Assessed* member : members) {
    (member->group->kind == AccessKind::load ? context.loads : context.stores) = true;
    context.alignas_suffices = context.alignas_suffices && merges_unaided(profile, *member);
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

// One kind of access over the whole kernel, with `fixed` replacing the members' costs.
Cost kernel_cost(const std::vector<Assessed>& all, AccessKind kind, const Members& members,
                 Cost Assessed::* fixed) {
  Cost total;
  for (const Assessed& each : all) {
    if (each.group->kind != kind) continue;
    const bool changes = std::ranges::count(members, &each) > 0;
    total += !changes ? each.now : (each.*fixed).sectors > 0 ? each.*fixed : each.after;
  }
  return total;
}

Gain gain_of(const Recording& recording, const Kernel& kernel, const AccessProfile& profile,
             const std::vector<Assessed>& all, const Members& members, Cost Assessed::* fixed) {
  const auto measured = std::ranges::find_if(kernel.counters, [&](const CounterSample& sample) {
    return sample.launch.grid == profile.launch.grid && sample.launch.block == profile.launch.block;
  });
  if (measured == kernel.counters.end()) return {.words = "unknown: it takes counters (--engine both)"};
  const double scale = scale_to_launch(profile).value_or(1);
  const auto demand = [&](const Members& changed) {
    Cost writes = kernel_cost(all, AccessKind::store, changed, fixed);
    writes += kernel_cost(all, AccessKind::atomic, changed, fixed);
    return Demand{kernel_cost(all, AccessKind::load, changed, fixed) * scale, writes * scale};
  };
  Demand after = demand(members);
  if (members.front()->diagnosis->cause == Cause::idle_lanes && members.size() == all.size()) {
    after.thread_share = members.front()->diagnosis->lanes.active_share;
  }
  Gain gain = predict_gain(recording.devices.at(measured->launch.device), *measured, demand({}), after);
  if (gain.speed_up)
    gain.seconds_saved = measured->seconds * (1 - 1 / *gain.speed_up) * static_cast<double>(kernel.launches);
  return gain;
}

Finding make_finding(const Recording& recording, const Kernel& kernel, const AccessProfile& profile,
                     const std::vector<Assessed>& all, const Members& members) {
  const Types& types = recording.types;
  const AccessGroup& group = *members.front()->group;
  const Diagnosis& diagnosis = *members.front()->diagnosis;
  const AdviceContext context = context_of(types, profile, all, members);
  Finding finding{.cause = diagnosis.cause,
                  .engine = profile.engine,
                  .seen = describe(types, group, diagnosis, context),
                  .sites = sites_of(recording, members),
                  .element_bytes = diagnosis.struct_bytes,
                  .fix = advise(types, group, diagnosis, context),
                  .gain = gain_of(recording, kernel, profile, all, members, &Assessed::after),
                  .picture = picture_of({group.elements, group.spans}),
                  .picture_after = picture_of(diagnosis.after)};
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
  if (group.pointee.pointer != nullptr) use.allocations.insert(group.pointee.pointer->allocation_base);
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
  std::vector<Assessed> all;
  double sectors = 0;
  for (const AccessGroup& group : groups) {
    all.push_back(assess(recording.types, groups, group));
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
    const PointerArgument* pointer = members.front()->group->pointee.pointer;
    if (!finding.type && pointer != nullptr && profile.engine != Engine::model)
      changed.allocations.insert(pointer->allocation_base);
  }
  return result;
}

}  // namespace coalesce
