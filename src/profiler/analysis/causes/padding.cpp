#include <algorithm>
#include <map>

#include "analysis/access/type_layout.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/figures.hpp"

namespace coalesce {
namespace {

// The new order of the fields must make the struct smaller by this share.
constexpr double least_shrinkage = 0.2;
constexpr double least_sector_share = 0.1;  // of the kernel's, that the new order must save
// Of the struct's data. Where less is used, arrays of their own serve the fields better.
constexpr double least_used_share = 0.75;

using StructGroups = std::vector<const AccessGroup*>;

bool uses_most_of(const Types& types, const Type& type, const StructGroups& groups) {
  double all = 0, used = 0;
  for (const Field& field : type.fields) {
    const auto size = static_cast<double>(types[field.type].size);
    all += size;
    if (std::ranges::any_of(groups,
                            [&](const AccessGroup* group) { return group->covers({field.offset, 1}); }))
      used += size;
  }
  return used >= least_used_share * all;
}

Finding padding_in(const Evidence& evidence, TypeId id, const Type& ordered, const StructGroups& groups) {
  const Types& types = evidence.recording.types;
  const Type& type = types[id];
  const common::OnStruct of_struct{
      {.size = type.size}, type.name, line_of(type.definition), ordered.alignment};
  common::ReorderFields fix{{of_struct, true}, {}, ordered.size};
  std::uint64_t data_bytes = 0;
  for (const Field& field : ordered.fields) {
    fix.order.push_back(field.name);
    data_bytes += types[field.type].size;
  }

  ReplayedLaunch launch{evidence, behaviour_of(fix)};
  std::vector<Part> parts;
  std::vector<Span> used;
  double sectors = 0, sectors_after = 0;
  for (ReplayedGroup& each : launch.groups) {
    const AccessGroup& group = *each.group;
    if (std::ranges::count(groups, &group) > 0) {
      const double scale =
          each.before.sectors / std::max(replay({group.elements, group.spans}, group.kind).sectors, 1.0);
      each.after = replay(launch.fix.replay(evidence, group).parts.front(), group.kind) * scale;
      each.is_changed = true;
      used.insert(used.end(), group.spans.begin(), group.spans.end());
      for (const Instruction* instruction : group.instructions) {
        const auto own = static_cast<double>(instruction->traffic->sectors);
        parts.push_back({instruction, own, own * each.after.sectors / each.before.sectors,
                         static_cast<double>(instruction->traffic->bytes) / sector_bytes});
      }
    }
    sectors += each.before.sectors;
    sectors_after += each.after.sectors;
  }

  Finding finding = finding_at(
      evidence, parts, remark(RemarkKind::mostly_padding, type.name, type.size - data_bytes, type.size), fix);
  Types with_ordered = types;
  with_ordered[id] = ordered;
  finding.type = describe_struct(types, {id}, type.name, used);
  finding.type_after = describe_struct(with_ordered, {id}, type.name, {{0, ordered.size}});
  if (const PointerArgument* pointer = groups.front()->pointee.pointer)
    finding.parameter = pointer->parameter;
  finding.allocation = groups.front()->instructions.front()->allocation;
  finding.element_bytes = type.size;
  finding.waste_share = 1 - sectors_after / sectors;
  finding.advice.after =
      remark(RemarkKind::smaller_struct, type.size, ordered.size, 100 * finding.waste_share);
  finding.advice.count = count_change(evidence, "sectors", sectors, sectors_after);
  if (const auto& count = finding.advice.count)
    finding.waste_bytes = (count->before - count->after) * sector_bytes;
  finding.advice.gain = predict_gain(launch);
  return finding;
}

}  // namespace

// The holes between a struct's fields move with them, and another order of the fields has fewer.
std::vector<Finding> padding(const Evidence& evidence) {
  const Types& types = evidence.recording.types;
  std::map<TypeId, StructGroups> by_type;
  for (const AccessGroup& group : evidence.groups) {
    if (group.kind != AccessKind::atomic && group.element_type &&
        group.element_type->type == group.pointee.type && !group.elements.empty())
      by_type[*group.pointee.type].push_back(&group);
  }
  std::vector<Finding> findings;
  for (const auto& [id, groups] : by_type) {
    auto ordered = without_padding(types, types[id]);
    if (!ordered || ordered->size == 0) continue;
    const bool shrinks =
        static_cast<double>(ordered->size) <= (1 - least_shrinkage) * static_cast<double>(types[id].size);
    if (!shrinks || !uses_most_of(types, types[id], groups)) continue;
    ordered->alignment =
        std::max(ordered->alignment, common::best_alignment(ordered->size, groups.front()->widest_access));
    Finding finding = padding_in(evidence, id, *ordered, groups);
    if (finding.waste_share > least_sector_share) findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace coalesce
