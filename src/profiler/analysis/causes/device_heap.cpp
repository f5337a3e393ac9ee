#include <algorithm>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"

namespace coalesce {

// The heap gives each call a piece of its own, wherever it likes, and takes its time over it.
std::vector<Finding> device_heap(const Evidence& evidence) {
  constexpr double least_waste_share = 0.1;
  std::set<const AccessGroup*> on_heap;
  double waste = 0;
  common::AvoidHeap fix{{}, false};
  for (const AccessGroup& group : evidence.groups) {
    if (!evidence.is_on_heap(group)) continue;
    on_heap.insert(&group);
    waste += static_cast<double>(group.waste());
    // Without the source, a kernel that writes to the heap is taken to have asked for that memory.
    const bool has_source = std::ranges::any_of(
        group.instructions.front()->source,
        [&](const SourceLocation& line) { return evidence.recording.source_lines.contains(line); });
    fix.allocates |=
        has_source ? source_mentions(evidence, group, {"malloc", "new"}) : group.kind == AccessKind::store;
  }
  if (!fix.allocates && waste <= least_waste_share * evidence.sectors) return {};

  ReplayedLaunch launch{evidence, behaviour_of(fix)};
  launch.apply_fix_to(on_heap);
  std::vector<Part> parts;
  for (const ReplayedGroup& each : launch.groups) {
    if (each.is_changed) add_parts(*each.group, each.after.sectors / each.before.sectors, parts);
  }
  Finding finding = finding_at(
      evidence, parts, remark(fix.allocates ? RemarkKind::allocates_on_heap : RemarkKind::lies_on_heap), fix);
  const AccessGroup& worst = *std::ranges::max(on_heap, {}, &AccessGroup::waste);
  finding.picture = picture_of({worst.elements, worst.spans}, worst.traffic);
  finding.waste_share = waste / evidence.sectors;
  finding.advice.after = remark(RemarkKind::no_heap);
  finding.advice.gain = predict_gain(launch);
  return {finding};
}

}  // namespace coalesce
