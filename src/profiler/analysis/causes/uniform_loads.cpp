#include <algorithm>
#include <cmath>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/pressure.hpp"

namespace coalesce {

// Each thread takes its one item through a loop whose loads are the same for all.
std::vector<Finding> uniform_loads(const Evidence& evidence) {
  constexpr double least_share = 0.8, least_alike_share = 0.3, fewest_passes = 16, fewest_warps = 24,
                   least_l1_share = 0.58, fewest_loads_an_instruction = 0.1, part_saved = 0.3;
  const auto loop = std::ranges::find_if(evidence.loops, &BusyLoop::is_innermost);
  if (loop == evidence.loops.end() || loop->share < least_share || loop->start.contains("threadIdx") ||
      loop->bound.contains("threadIdx") || has_word(loop->body, "break") || has_word(loop->body, "return") ||
      loop->passes() < fewest_passes * warps_counted_in(evidence.profile))
    return {};
  std::vector<Part> parts;
  double alike = 0;
  for (const auto& [access, space, requests] : loop->accesses) {
    if (access->kind != AccessKind::load || space != MemorySpace::global) return {};
    if (!lanes_share_one_address(*access)) continue;
    parts.push_back({access, requests});
    alike += requests / loop->requests;
  }
  const KernelFacts& kernel = evidence.facts;
  const auto now = alike >= least_alike_share && kernel.has_global_index && !kernel.threads_cooperate
                       ? pressure_of(evidence)
                       : std::nullopt;
  // Where arithmetic takes the time, fewer threads only hide its latency less well.
  if (!now || now->l1_share() < least_l1_share ||
      alike * now->work.loads.requests < fewest_loads_an_instruction * now->work.instructions)
    return {};
  const std::uint32_t count = now->joinable(4, fewest_warps);
  if (count < 2) return {};
  Finding finding =
      launch_finding({evidence}, now->gain_without(part_saved),
                     remark(RemarkKind::all_load_alike, 100 * alike), common::SeveralItems{{{}, count}});
  const auto threads = static_cast<double>(threads_of(evidence.profile.launch));
  finding.advice.after = remark(RemarkKind::more_threads, threads, std::ceil(threads / count));
  finding.advice.places.loop = loop->counter;
  move_to_lines(evidence, parts, finding);
  return {finding};
}

}  // namespace coalesce
