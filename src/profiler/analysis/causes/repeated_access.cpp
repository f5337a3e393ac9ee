#include <algorithm>
#include <map>

#include "analysis/access/repeats.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"

namespace coalesce {

namespace {

// For each group, the share of its requests that would remain.
using Remaining = std::map<const AccessGroup*, double>;

Remaining in_loop(const Evidence& evidence) {
  Remaining remaining;
  for (const AccessGroup* group : repeated_groups(evidence))
    remaining[group] = evidence.working_share * warps_counted_in(evidence.profile) *
                       static_cast<double>(group->spans.size()) /
                       static_cast<double>(group->traffic.requests);
  return remaining;
}

// An unrolled loop has an instruction for each repeat, all on one line and at the same addresses.
Remaining in_unrolled_loop(const Evidence& evidence) {
  constexpr double fewest_repeats = 4;
  constexpr std::uint64_t most_held_bytes = 64;
  std::set<std::uint64_t> written;
  for (const AccessGroup& group : evidence.groups) {
    if (group.kind != AccessKind::load) written.insert(group.pointee.start);
  }
  const auto repeat_key = [](const Instruction* load) {
    return std::tuple(load->source, load->width, load->requests.front().warp,
                      load->requests.front().addresses);
  };
  std::map<decltype(repeat_key(nullptr)), double> copies;
  std::vector<const AccessGroup*> loads;
  for (const AccessGroup& group : evidence.groups) {
    if (written.contains(group.pointee.start) || group.rounds > 1 ||
        group.instructions.front()->source.empty())
      continue;
    loads.push_back(&group);
    for (const Instruction* load : group.instructions) ++copies[repeat_key(load)];
  }
  std::uint64_t held = 0;
  for (const auto& [place, count] : copies) held += count >= fewest_repeats ? std::get<1>(place) : 0;
  Remaining remaining;
  if (written.empty() || held > most_held_bytes) return remaining;
  for (const AccessGroup* group : loads) {
    double kept = 0;
    for (const Instruction* load : group->instructions) kept += 1 / copies[repeat_key(load)];
    kept /= static_cast<double>(group->instructions.size());
    if (kept * fewest_repeats <= 1) remaining[group] = kept;
  }
  return remaining;
}

}  // namespace

// A loop's store might change what it loads, so the compiler keeps neither in a register.
std::vector<Finding> repeated_access(const Evidence& evidence) {
  constexpr double least_share = 0.15;  // of the kernel's requests, or of its sectors
  Remaining repeated = in_loop(evidence);
  if (repeated.empty()) repeated = in_unrolled_loop(evidence);
  // Other threads may be meant to change it between the rounds.
  std::erase_if(repeated, [&](const auto& each) {
    return source_mentions(evidence, *each.first, {"volatile", "__threadfence", "sync"});
  });
  if (repeated.empty()) return {};

  ReplayedLaunch launch{evidence, behaviour_of(common::HoldInRegisters{})};
  const double warps = warps_counted_in(evidence.profile);
  std::vector<Part> parts;
  std::set<AccessKind> kinds;
  double saved_sectors = 0;
  for (ReplayedGroup& each : launch.groups) {
    const AccessGroup& group = *each.group;
    if (!repeated.contains(&group)) continue;
    const auto requests = static_cast<double>(group.traffic.requests);
    const double kept = repeated.at(&group);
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
