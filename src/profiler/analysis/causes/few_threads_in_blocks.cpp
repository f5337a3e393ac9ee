#include <algorithm>
#include <bit>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/results/figures.hpp"

namespace coalesce {

// The blocks cannot be more, but their loops would divide among more threads as they are.
std::vector<Finding> few_threads_in_blocks(const Evidence& evidence) {
  constexpr double fewest_passes = 4, most_filled_share = 0.25, least_share = 0.7,
                   registers_of_an_sm = 64 << 10;
  const Launch& launch = evidence.profile.launch;
  const auto loop = std::ranges::find_if(evidence.loops, &BusyLoop::steps_by_block);
  if (loop == evidence.loops.end() || loop->share < least_share || launch.block.volume() != launch.block.x ||
      !launch.resources || !works_in_block_strides(evidence))
    return {};
  const auto now = pressure_of(evidence);
  if (!now) return {};
  const double room = now->measured.gpu.multiprocessors * now->measured.gpu.resident_warps * warp_size;
  const auto before = static_cast<double>(threads_of(launch));
  // The addresses show how often it goes round, even if an outer loop starts it many times.
  double passes = loop->passes() * scale_to_launch(evidence.profile).value_or(1) / now->work.warps();
  for (const LoopAccess& each : loop->accesses) {
    const Instruction& access = *each.instruction;
    if (access.range && !lanes_share_one_address(access))
      passes = std::min(passes, static_cast<double>(access.range->bytes) / access.width / launch.block.x);
  }
  const auto threads = std::bit_floor(static_cast<std::uint32_t>(
      std::min({double{common::most_block_threads}, room / now->work.blocks, passes * launch.block.x,
                registers_of_an_sm / std::max(launch.resources->registers, 1U)})));
  if (before > most_filled_share * room || passes < fewest_passes || threads < 2 * launch.block.x) return {};
  ReplayedLaunch larger{evidence, behaviour_of(common::ResizeBlock{{}, threads})};
  larger.fix.blocks = now->work.blocks;
  Gain gain = gain_with_more_warps(larger);
  // The estimate of L1's stores can exceed the whole time, and then the counters know better.
  constexpr double least_kept = 0.65;
  if (now->measured.instructions && gain.speed_up < 1 / least_kept)
    gain = now->gain_at(now->busy_seconds * std::max({least_kept, now->share(Limit::arithmetic),
                                                      now->l1_share(), now->share(Limit::dram),
                                                      now->share(Limit::l2), now->share(Limit::atomics)}));
  return {resizing(evidence, threads, gain, remark(RemarkKind::few_blocks_loop, before, room, passes))};
}

}  // namespace coalesce
