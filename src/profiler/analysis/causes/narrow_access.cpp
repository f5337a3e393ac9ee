#include <algorithm>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "recording/launch_times.hpp"

namespace coalesce {
namespace {

// Every kernel with one float a thread gains a little, which is no fault of its own.
constexpr double least_narrow_speed_up = 1.3;
// Of one launch. Less than this is lost among the gaps between launches.
constexpr double least_saved_seconds = 5e-6;

bool is_narrow(const AccessGroup& group) {
  return group.kind != AccessKind::atomic && group.spans.size() == 1 &&
         group.spans.front().width == group.element_bytes &&
         2 * group.element_bytes <= common::portable_widest_access && lanes_are_consecutive(group) &&
         4 * group.traffic.bytes >= 3 * group.traffic.requests * warp_size * group.element_bytes;
}

// A thread can take more elements only where it shares none with others.
bool streams_through_arrays(const Evidence& evidence, double narrow_bytes) {
  const OtherDemand other = other_demand_of(evidence.profile);
  double bytes = 0, loaded = 0;
  for (const AccessGroup& group : evidence.groups) {
    bytes += static_cast<double>(group.traffic.bytes);
    if (group.kind == AccessKind::load) loaded += static_cast<double>(group.traffic.bytes);
  }
  const auto& footprint = evidence.profile.footprint;
  const bool rereads = footprint && loaded > 1.5 * static_cast<double>(footprint->read_bytes);
  return narrow_bytes >= 0.8 * bytes && !rereads &&
         other.wavefronts + other.local_sectors() + other.atomic_updates == 0;
}

// Each lane takes `count` elements in one access.
AccessPlan widened_plan(const AccessGroup& group, std::uint64_t count) {
  const std::uint64_t width =
      std::min<std::uint64_t>(count * group.element_bytes, common::portable_widest_access);
  WarpRequest request{.active = ~0U};
  for (unsigned lane = 0; lane < warp_size; ++lane) request.addresses[lane] = lane * width;
  return {{request}, {{0, width}}};
}

}  // namespace

// The lanes lie side by side, but each moves so little that the memory waits for requests.
std::vector<Finding> narrow_access(const Evidence& evidence) {
  std::vector<const AccessGroup*> narrow;
  double bytes = 0;
  for (const AccessGroup& group : evidence.groups) {
    if (!is_narrow(group)) continue;
    narrow.push_back(&group);
    bytes += static_cast<double>(group.traffic.bytes);
  }
  if (narrow.empty() || !streams_through_arrays(evidence, bytes)) return {};
  const AccessGroup& narrowest = *std::ranges::min(narrow, {}, &AccessGroup::element_bytes);
  const std::uint64_t widest = std::ranges::max(narrow, {}, &AccessGroup::element_bytes)->element_bytes;
  Fix fix{.kind = FixKind::more_per_thread,
          .type = narrowest.pointee.name,
          .size = narrowest.element_bytes,
          .count = common::portable_widest_access / widest};

  ReplayedLaunch launch = unchanged_launch(evidence, fix);
  std::vector<Part> parts;
  for (ReplayedGroup& each : launch.groups) {
    if (std::ranges::count(narrow, each.group) == 0) continue;
    const Cost sample = replay(widened_plan(*each.group, fix.count), each.group->kind);
    each.after = sample * (each.before.bytes / sample.bytes);
    each.is_changed = true;
    launch.other_after.global_requests -=
        static_cast<double>(each.group->traffic.requests) * (1 - 1 / static_cast<double>(fix.count));
    for (const Instruction* instruction : each.group->instructions) {
      const double filled = static_cast<double>(instruction->traffic->bytes) / sector_bytes;
      parts.push_back({instruction, static_cast<double>(instruction->traffic->sectors), filled, filled});
    }
  }
  // An element-wise loop comes with a grid that needs only one round of it. Any other loop stays as it is.
  const bool suits_header = is_element_wise(evidence, narrow);
  const double rounds = std::max(1.0, std::ranges::max(narrow, {}, &AccessGroup::rounds)->rounds);
  launch.thread_factor = (suits_header ? rounds : 1) / static_cast<double>(fix.count);
  const Gain gain = predict_gain(launch);
  const double speed_up = gain.speed_up.value_or(1);
  const double seconds = seconds_of(evidence.kernel, evidence.profile).value_or(0);
  if (speed_up < least_narrow_speed_up || seconds * (1 - 1 / speed_up) < least_saved_seconds) return {};

  Finding finding =
      finding_at(evidence, parts,
                 remark(fix.size == 1 ? RemarkKind::one_byte_a_lane : RemarkKind::few_bytes_a_lane, fix.size,
                        pointee_of(narrowest)),
                 fix);
  if (suits_header) finding.advice.fix.operands = operands_of(evidence, narrow);
  // One line can be moved into the lambda as it stands.
  if (finding.sites.size() > 1) finding.advice.fix.statement.clear();
  if (narrowest.pointee.pointer != nullptr) finding.parameter = narrowest.pointee.pointer->parameter;
  finding.picture = picture_of({narrowest.elements, narrowest.spans});
  finding.picture_after = picture_of(widened_plan(narrowest, fix.count));
  finding.advice.after =
      remark(RemarkKind::more_bytes_a_request, warp_size * fix.size, warp_size * fix.size * fix.count);
  finding.advice.count = count_change(evidence, "requests", launch.other_before.global_requests,
                                      launch.other_after.global_requests);
  finding.advice.gain = gain;
  return {finding};
}

}  // namespace coalesce
