#include <algorithm>
#include <functional>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/figures.hpp"
#include "recording/launch_times.hpp"

namespace coalesce {
namespace {

// What the model does not see, such as barriers or double precision, rarely slows a kernel this much.
constexpr double least_slow_down = 10;
constexpr double least_fault_seconds = 15e-6;
constexpr std::uint64_t most_copied_bytes = 64 << 10;

// Unless the instructions were counted, a loop that makes no access would look like a stall too.
bool may_hide_a_loop(const Evidence& evidence) {
  const auto is_behind_loop = [&](const AccessGroup& group) {
    return source_mentions(evidence, group, {"for", "while"});
  };
  return std::ranges::any_of(evidence.groups, is_behind_loop) &&
         std::ranges::none_of(evidence.groups, [](const AccessGroup& group) { return group.rounds > 1; });
}

bool is_small(const AccessGroup* group) {
  return group->instructions.front()->allocation.value_or(Allocation{}).bytes <= most_copied_bytes;
}

// Only scouts say which argument is in host memory, but a counter or a flag usually is.
std::vector<const AccessGroup*> written_scalars(const Evidence& evidence) {
  constexpr std::uint64_t largest_scalar = 8;
  std::vector<const AccessGroup*> scalars;
  for (const AccessGroup& group : evidence.groups) {
    const PointerArgument* pointer = group.pointee.pointer;
    if (group.kind != AccessKind::load && pointer != nullptr && pointer->allocation_bytes <= largest_scalar)
      scalars.push_back(&group);
  }
  return scalars;
}

Finding at_groups(const Evidence& evidence, const std::vector<const AccessGroup*>& groups, Remark seen,
                  const Gain& gain) {
  std::vector<Part> parts;
  for (const AccessGroup* group : groups) add_parts(*group, 0, parts);
  const bool is_pinned = seen.kind != RemarkKind::pages_move && seen.kind != RemarkKind::pages_move_back;
  Finding finding = finding_at(evidence, parts, std::move(seen),
                               common::KeepOnDevice{{}, is_pinned || std::ranges::all_of(groups, is_small)});
  finding.advice.after = remark(is_pinned ? RemarkKind::no_bus : RemarkKind::no_page_faults);
  finding.advice.gain = gain;
  return finding;
}

// A sample brings the pages to the GPU, so the launch after it shows the time that the others could take.
Finding beside_stalled_launches(const Evidence& evidence, std::vector<const AccessGroup*> managed) {
  constexpr double fewest_repeats = 4;
  const StalledLaunches& stalled = evidence.stalled;
  // What the host touches again and again is most likely a result that it waits for.
  const auto is_result = [](const AccessGroup* group) {
    return group->kind != AccessKind::load && is_small(group);
  };
  if (stalled.count >= fewest_repeats && std::ranges::any_of(managed, is_result))
    std::erase_if(managed, std::not_fn(is_result));
  const double each = seconds_of(evidence.kernel, evidence.profile).value_or(0);
  const double saved = stalled.seconds - stalled.count * each;
  const double after = stalled.among * each;
  return at_groups(
      evidence, managed,
      remark(RemarkKind::pages_move_back, stalled.count, 1e6 * stalled.seconds / stalled.count, 1e6 * each),
      {.verdict = Gain::Verdict::faster, .speed_up = 1 + saved / after, .seconds_saved = saved});
}

// A large array that the launch passes over once, in whole sectors, would take as long to copy.
bool is_streamed_once(const Evidence& evidence, const AccessGroup& group) {
  constexpr double most_passes = 1.5;
  const double moved = static_cast<double>(group.traffic.sectors * sector_bytes) *
                       scale_to_launch(evidence.profile).value_or(1);
  return moved > most_copied_bytes && 2 * group.waste() < group.traffic.sectors &&
         moved <= most_passes * static_cast<double>(group.instructions.front()->allocation->bytes);
}

// The time that the launch's own work leaves unexplained, as far as these accesses could take it.
std::vector<Finding> across_the_bus(const Evidence& evidence) {
  constexpr double seconds_a_trip = 1.5e-6, seconds_a_sector = 3e-9, margin = 1.5;
  std::vector<const AccessGroup*> pinned;
  double trips = 0, sectors = 0;
  const double scale = scale_to_launch(evidence.profile).value_or(1);
  for (const AccessGroup& group : evidence.groups) {
    if (!evidence.is_pinned(group) || is_streamed_once(evidence, group)) continue;
    pinned.push_back(&group);
    trips += std::max(group.rounds, scale * static_cast<double>(group.traffic.atomic_lanes));
    sectors += scale * static_cast<double>(group.traffic.sectors);
  }
  const auto most = pinned.empty() ? std::nullopt : gain_without_stalls(evidence);
  if (!most) return {};
  const double seconds = seconds_of(evidence.kernel, evidence.profile).value_or(0);
  const double own = seconds / most->speed_up.value();
  // A sample stops at its first write there, so it has not counted the others.
  const bool is_written =
      std::ranges::any_of(pinned, [](const AccessGroup* group) { return group->kind != AccessKind::load; });
  const bool is_stalled = is_written && !evidence.profile.why_stopped.empty() &&
                          most->speed_up >= least_slow_down &&
                          !(most->is_estimate && may_hide_a_loop(evidence));
  const double after =
      is_stalled ? own
                 : std::max(margin * own, seconds - trips * seconds_a_trip - sectors * seconds_a_sector);
  const Gain gain = with_speed_up(*most, seconds / after, seconds * evidence.launches);
  if (gain.verdict != Gain::Verdict::faster) return {};
  return {at_groups(evidence, pinned, remark(RemarkKind::crosses_the_bus), gain)};
}

}  // namespace

// A launch that touches managed or host memory takes far longer than its own work does.
std::vector<Finding> page_faults(const Evidence& evidence) {
  if (auto found = across_the_bus(evidence); !found.empty()) return found;
  std::vector<const AccessGroup*> groups;
  for (const AccessGroup& group : evidence.groups) {
    if (group.pointee.is_managed) groups.push_back(&group);
  }
  const bool is_managed = !groups.empty();
  if (!is_managed && evidence.profile.launch.may_page_fault && !evidence.profile.host_memory)
    groups = written_scalars(evidence);
  if (groups.empty()) return {};
  const auto gain = gain_without_stalls(evidence);
  if (gain && gain->speed_up >= least_slow_down &&
      seconds_of(evidence.kernel, evidence.profile) >= least_fault_seconds &&
      !(gain->is_estimate && may_hide_a_loop(evidence))) {
    const RemarkKind seen = is_managed ? RemarkKind::pages_move : RemarkKind::lies_in_host_memory;
    return {at_groups(evidence, groups, remark(seen, 100 / gain->speed_up.value()), *gain)};
  }
  if (is_managed && evidence.stalled.count > 0) return {beside_stalled_launches(evidence, groups)};
  return {};
}

}  // namespace coalesce
