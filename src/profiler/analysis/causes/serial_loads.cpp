#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/results/figures.hpp"

namespace coalesce {
namespace {

constexpr std::uint32_t iterations_at_once = 8;

// The loads whose addresses follow from the loop's counter alone, of elements that no earlier iteration
// writes.
std::vector<const AccessGroup*> foreseeable_loads(const Evidence& evidence, const BusyLoop& loop) {
  const auto is_inside = [&](const AccessGroup& group) {
    return std::ranges::any_of(group.instructions, [&](const Instruction* each) { return loop.holds(each); });
  };
  std::map<std::uint64_t, std::set<std::uint64_t>> written;
  for (const AccessGroup& group : evidence.groups) {
    if (group.kind != AccessKind::load && is_inside(group))
      written[group.pointee.start].insert(first_address(group.elements.front()));
  }
  std::vector<const AccessGroup*> loads;
  for (const AccessGroup& group : evidence.groups) {
    if (written.empty() || group.kind != AccessKind::load || !is_inside(group) ||
        std::abs(group.round_step) < std::int64_t{sector_bytes})
      continue;
    // An element that is updated in place is written only after its load.
    const auto stores = written.find(group.pointee.start);
    if (stores != written.end() && !stores->second.contains(first_address(group.elements.front()))) continue;
    const AccessFacts facts = facts_of(evidence, group);
    if (facts.row_loop.value_or(loop.counter) == loop.counter && !facts.index.empty() && !facts.is_from_data)
      loads.push_back(&group);
  }
  return loads;
}

}  // namespace

// Few warps each wait for memory in every iteration of a long loop, because a store might change the next
// load.
std::vector<Finding> serial_loads(const Evidence& evidence) {
  constexpr double least_share = 0.5, least_foreseen_share = 0.45, fewest_iterations = 16,
                   most_busy_share = 0.4, least_wait = 0.8, most_saved = 0.7;
  const auto loop = std::ranges::find_if(evidence.loops, &BusyLoop::is_innermost);
  if (loop == evidence.loops.end() || loop->share < least_share || loop->step.contains("gridDim")) return {};
  const std::vector<const AccessGroup*> loads = foreseeable_loads(evidence, *loop);
  const auto now = loads.empty() ? std::nullopt : pressure_of(evidence);
  if (!now || now->memory_share() > most_busy_share) return {};
  double stores = 0, foreseen = 0;
  for (const LoopAccess& each : loop->accesses)
    stores += each.instruction->kind == AccessKind::load ? 0 : each.requests;
  for (const AccessGroup* load : loads) foreseen += static_cast<double>(load->traffic.requests);
  if (foreseen < least_foreseen_share * (loop->requests - stores)) return {};
  const double iterations =
      std::min(loop->passes(), stores) * scale_to_launch(evidence.profile).value_or(1) / now->work.warps();
  const common::MemoryTiming& timing = now->measured.gpu.timing;
  const double each = now->warp_seconds() / iterations;
  // Iterations that are quicker than one wait overlap already.
  if (iterations < fewest_iterations || each < least_wait * timing.l2_latency_seconds) return {};
  const double wait =
      std::lerp(timing.l2_latency_seconds, timing.dram_latency_seconds, now->work.dram_wait_share);
  const Gain gain = now->gain_without(std::min({most_saved, 2 * wait / each, 1 - now->instruction_share()}));
  std::vector<Part> parts;
  for (const AccessGroup* load : loads) add_parts(*load, 1, parts);
  Finding finding = finding_at(evidence, parts, remark(RemarkKind::waits_each_iteration, iterations),
                               common::LoadAhead{{}, iterations_at_once});
  finding.advice.places.loop = loop->counter;
  finding.advice.after = remark(RemarkKind::fewer_waits, iterations_at_once);
  finding.advice.gain = gain;
  return {finding};
}

}  // namespace coalesce
