#include <algorithm>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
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

}  // namespace

// A launch that touches managed memory takes far longer than its own work does.
std::vector<Finding> page_faults(const Evidence& evidence) {
  std::vector<Part> parts;
  common::KeepOnDevice fix{{}, true};
  for (const AccessGroup& group : evidence.groups) {
    if (!group.pointee.is_managed) continue;
    add_parts(group, 0, parts);
    fix.is_small &= group.instructions.front()->allocation.value_or(Allocation{}).bytes <= most_copied_bytes;
  }
  const auto gain = parts.empty() ? std::nullopt : gain_without_stalls(evidence);
  if (!gain || gain->speed_up < least_slow_down ||
      seconds_of(evidence.kernel, evidence.profile) < least_fault_seconds ||
      (gain->is_estimate && may_hide_a_loop(evidence)))
    return {};
  Finding finding =
      finding_at(evidence, parts, remark(RemarkKind::pages_move, 100 / gain->speed_up.value()), fix);
  finding.advice.after = remark(RemarkKind::no_page_faults);
  finding.advice.gain = *gain;
  return {finding};
}

}  // namespace coalesce
