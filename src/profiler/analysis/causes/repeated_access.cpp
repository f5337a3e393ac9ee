#include <algorithm>

#include "analysis/access/repeats.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"

namespace coalesce {

// A loop's store might change what it loads, so the compiler keeps neither in a register.
std::vector<Finding> repeated_access(const Evidence& evidence) {
  constexpr double least_share = 0.15;  // of the kernel's requests, or of its sectors
  std::vector<const AccessGroup*> repeated = repeated_groups(evidence);
  // Other threads may be meant to change it between the rounds.
  std::erase_if(repeated, [&](const AccessGroup* group) {
    return source_mentions(evidence, *group, {"volatile", "__threadfence", "sync"});
  });
  if (repeated.empty()) return {};

  ReplayedLaunch launch{evidence, behaviour_of(common::HoldInRegisters{})};
  const double warps = warps_counted_in(evidence.profile);
  std::vector<Part> parts;
  std::set<AccessKind> kinds;
  double saved_sectors = 0;
  for (ReplayedGroup& each : launch.groups) {
    const AccessGroup& group = *each.group;
    if (std::ranges::count(repeated, &group) == 0) continue;
    const auto requests = static_cast<double>(group.traffic.requests);
    const double kept = warps * static_cast<double>(group.spans.size()) / requests;
    each.after = each.before * kept;
    each.is_changed = true;
    launch.other_after.global_requests -= (1 - kept) * requests;
    saved_sectors += (1 - kept) * static_cast<double>(group.traffic.sectors);
    add_parts(group, kept, parts);
    kinds.insert(group.kind);
  }
  const double before = launch.other_before.global_requests, after = launch.other_after.global_requests;
  if (std::max(1 - after / before, saved_sectors / evidence.sectors) < least_share) return {};

  const RemarkKind what = kinds.size() > 1                   ? RemarkKind::loads_and_stores
                          : kinds.contains(AccessKind::load) ? RemarkKind::loads
                                                             : RemarkKind::stores;
  Finding finding = finding_at(evidence, parts, remark(RemarkKind::repeats_accesses, remark(what)),
                               common::HoldInRegisters{});
  finding.waste_share = saved_sectors / evidence.sectors;
  finding.advice.after = remark(RemarkKind::fewer_requests, before / warps, after / warps);
  finding.advice.count = count_change(evidence, "requests", before, after);
  finding.advice.gain = predict_gain(launch);
  return {finding};
}

}  // namespace coalesce
