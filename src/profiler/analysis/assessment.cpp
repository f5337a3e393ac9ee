#include "analysis/assessment.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/figures.hpp"
#include "analysis/gain.hpp"

namespace coalesce {
namespace {

Assessed assess_one(const Types& types, const AccessGroup& group, std::uint64_t widest_seen, bool is_timed) {
  const Cost counted{static_cast<double>(group.traffic.sectors), static_cast<double>(group.traffic.bytes)};
  Assessed assessed{&group, diagnose(types, group, widest_seen), counted};
  // Replaying a group that needs no fix serves only to predict a gain.
  if (!assessed.diagnosis && !is_timed) return assessed;
  const Cost sample = replay({group.elements, group.spans}, group.kind);
  if (sample.sectors == 0) return {&group, std::nullopt, counted};
  assessed.now = sample * (counted.sectors / sample.sectors);
  assessed.now.bytes = counted.bytes;
  if (!assessed.diagnosis) return assessed;

  const auto cost_of = [&](const AccessPlan& plan, bool moves_padding) {
    const Cost cost = replay(plan, group.kind);
    return cost * (counted.bytes / (moves_padding ? sample.bytes : cost.bytes));
  };
  const Diagnosis& diagnosis = *assessed.diagnosis;
  assessed.after = cost_of(diagnosis.after, diagnosis.alignment != 0 || diagnosis.by_warp);
  if (diagnosis.after_by_warp) assessed.after_by_warp = cost_of(*diagnosis.after_by_warp, true);
  return assessed;
}

}  // namespace

std::vector<Assessed> assess(const Types& types, const Kernel& kernel,
                             const std::vector<AccessGroup>& groups) {
  const auto widest_in = [](const AccessGroup& group) {
    return group.spans.empty() ? 0 : std::ranges::max(group.spans, {}, &Span::width).width;
  };
  std::map<std::string, std::uint64_t> widest_by_type;
  for (const AccessGroup& group : groups) {
    widest_by_type[group.pointee.name] = std::max(widest_by_type[group.pointee.name], widest_in(group));
  }
  std::vector<Assessed> all;
  all.reserve(groups.size());
  for (const AccessGroup& group : groups) {
    const std::uint64_t widest =
        group.pointee.name.empty() ? widest_in(group) : widest_by_type[group.pointee.name];
    all.push_back(assess_one(types, group, widest, !kernel.counters.empty()));
  }
  return all;
}

Cost kernel_cost(const std::vector<Assessed>& all, AccessKind kind, const Members& members,
                 Cost Assessed::* fixed) {
  const std::set changing(members.begin(), members.end());
  Cost total;
  for (const Assessed& each : all) {
    if (each.group->kind != kind) continue;
    total += !changing.contains(&each) ? each.now : (each.*fixed).sectors > 0 ? each.*fixed : each.after;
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

}  // namespace coalesce
