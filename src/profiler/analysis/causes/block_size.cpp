#include <algorithm>
#include <cmath>

#include "analysis/causes/block_sizes.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/results/listing.hpp"
#include "recording/launch_times.hpp"

namespace coalesce {
namespace {

struct Reshaped {
  common::WidenBlock fix;
  ReplayedLaunch launch;
};

// A block keeps its places on the SM until its last warp ends. With only one or two blocks on an SM, that
// leaves a gap after each wave, which the limits do not show.
Gain with_less_draining(const Evidence& evidence, std::uint32_t threads, const Gain& gain) {
  constexpr double seconds_a_wave = 0.19e-6, most_share = 0.2;
  const Launch& shape = evidence.profile.launch;
  const double resident = shape.resources ? shape.resources->resident_blocks : 0;
  const auto seconds = seconds_of(evidence.kernel, evidence.profile);
  if (resident == 0 || resident > 2 || shape.block.volume() < 3 * threads || !seconds ||
      gain.why.kind == RemarkKind::bandwidth_bound)
    return gain;
  const double waves =
      static_cast<double>(shape.grid->volume()) / resident / evidence.groups.front().multiprocessors;
  const double speed_up = 1 / (1 - std::min(most_share, waves * seconds_a_wave / *seconds));
  if (speed_up < worthwhile_speed_up || speed_up <= gain.speed_up) return gain;
  return with_speed_up({.is_estimate = gain.is_estimate}, speed_up, *seconds * evidence.launches);
}

// Where the costly work lies in a few blocks, as in a fractal, their SMs are busy while the others have
// ended. Smaller blocks share it out. They do nothing for a few long threads, which keep no SM busy.
std::optional<Gain> gain_of_even_work(const Evidence& evidence) {
  constexpr double most_active_share = 0.6, usual_active_share = 0.8, least_busy_share = 0.5,
                   shortest_seconds = 20e-6;
  const auto now = pressure_of(evidence);
  if (!now || !now->measured.instructions || now->busy_seconds < shortest_seconds) return std::nullopt;
  const common::GpuTraits& gpu = now->measured.gpu;
  const double active = now->measured.active_share;
  const double slots =
      now->busy_seconds * gpu.clock_hz * gpu.multiprocessors * gpu.timing.instructions_per_cycle;
  if (active <= 0 || active > most_active_share || now->work.blocks < gpu.multiprocessors ||
      now->work.block_threads < usual_block_threads ||
      now->work.instructions < least_busy_share * active * slots)
    return std::nullopt;
  return now->gain_at(now->busy_seconds * std::sqrt(active / usual_active_share));
}

// Warps that share a busy scheduler get in each other's way more than their instructions' count shows.
std::optional<Gain> gain_of_own_schedulers(const Evidence& evidence, std::uint32_t threads) {
  constexpr double least_issuing_share = 0.65, kept = 0.75;
  const auto now = pressure_of(evidence);
  if (!now || !now->measured.instructions || 2 * threads > usual_block_threads ||
      now->work.block_threads < usual_block_threads ||
      2 * now->work.blocks > now->measured.gpu.multiprocessors ||
      now->share(Limit::arithmetic) < least_issuing_share)
    return std::nullopt;
  return now->gain_at(kept * now->busy_seconds);
}

Reshaped in_blocks_of(std::uint32_t threads, const Evidence& evidence) {
  const Launch& shape = evidence.profile.launch;
  const common::WidenBlock fix = block_of(threads, shape);
  ReplayedLaunch launch{evidence, behaviour_of(fix)};
  if (shape.block.x % warp_size != 0) launch.apply_fix_to(all_groups_of(evidence));
  // Where the samples do not show how the blocks' addresses lie, no two blocks are taken to share a sector.
  const double filled = static_cast<double>(shape.block.volume()) / warp_size;
  for (ReplayedGroup& each : launch.groups) {
    if (!each.is_changed && filled < 1) each.after.requests *= filled;
  }
  // Threads beyond the grid's width or height would idle.
  const Dim3 grid = shape.grid.value_or(Dim3{});
  const auto blocks_along = [](double count, double side) { return std::ceil(count / side); };
  launch.fix.blocks = blocks_along(static_cast<double>(grid.x) * shape.block.x, fix.block_x) *
                      blocks_along(static_cast<double>(grid.y) * shape.block.y, fix.block_y) * grid.z;
  launch.gain = with_less_draining(evidence, threads, predict_gain(launch));
  if (const auto even = gain_of_even_work(evidence);
      even && threads < shape.block.volume() && launch.gain.speed_up < even->speed_up)
    launch.gain = *even;
  if (const auto own = gain_of_own_schedulers(evidence, threads); own && launch.gain.speed_up < own->speed_up)
    launch.gain = *own;
  return {fix, std::move(launch)};
}

// A loop with no access is unseen without counters. An SM issues for four warps at a time, so if it has many
// while others have none, they very likely queue.
bool may_share_unseen_work(const Evidence& evidence, Reshaped& reshaped) {
  constexpr double issuing_warps = 4, least_queue = 4, shortest_seconds = 20e-6;
  const Launch& shape = evidence.profile.launch;
  Gain& gain = reshaped.launch.gain;
  const double most =
      std::min(static_cast<double>(shape.warps_per_block()) / issuing_warps,
               evidence.groups.front().multiprocessors / static_cast<double>(shape.grid->volume()));
  if ((gain.why.kind != RemarkKind::time_unexplained && !gain.range) || gain.speed_up >= most ||
      static_cast<double>(shape.warps_per_block()) < least_queue * issuing_warps || most < 2 ||
      seconds_of(evidence.kernel, evidence.profile) < shortest_seconds)
    return false;
  gain = {.why = remark(RemarkKind::work_unseen), .range = Bounds{1, most}};
  return true;
}

// The same threads in blocks of the best of these sizes, which stand in the order of preference.
std::vector<Finding> reshaping(const Evidence& evidence, const std::vector<std::uint32_t>& sizes,
                               const Remark& seen) {
  constexpr double clearly_better = 1.1, least_saved_seconds = 1e-6;
  const Launch& shape = evidence.profile.launch;
  if (sizes.empty() || evidence.groups.empty() || !evidence.origin.library.empty() || shape.block.z > 1 ||
      evidence.origin.language == Language::triton)
    return {};
  const KernelFacts& kernel = evidence.facts;
  if (kernel.threads_cooperate) return {};
  std::optional<Reshaped> best;
  for (const std::uint32_t threads : sizes) {
    Reshaped each = in_blocks_of(threads, evidence);
    if (!best ||
        each.launch.gain.speed_up.value_or(0) > clearly_better * best->launch.gain.speed_up.value_or(0))
      best.emplace(std::move(each));
  }
  // Whatever the unexplained time goes on, fuller warps do it for several threads at once.
  const auto& range = best->launch.gain.range;
  const bool may_fill_warps = 4 * shape.block.volume() <= warp_size && range && range->most >= 2;
  if (!may_fill_warps && !may_share_unseen_work(evidence, *best) &&
      !is_clear_gain(evidence, best->launch.gain, worthwhile_speed_up, least_saved_seconds))
    return {};
  Finding finding = launch_finding(best->launch, best->launch.gain, seen, best->fix);
  finding.advice.places.launch->has_global_index = kernel.has_global_index && !kernel.has_constant_size;
  finding.advice.after = remark(RemarkKind::other_blocks, shape.grid->volume(), *best->launch.fix.blocks);
  return {finding};
}

std::vector<std::uint32_t> sizes_that(const auto& holds) {
  std::vector<std::uint32_t> sizes;
  for (std::uint32_t threads = usual_block_threads; threads >= warp_size; threads /= 2) {
    if (holds(threads)) sizes.push_back(threads);
  }
  return sizes;
}

}  // namespace

// Blocks leave lanes idle, or are so many that starting them takes the time.
std::vector<Finding> small_blocks(const Evidence& evidence) {
  const Launch& launch = evidence.profile.launch;
  const std::uint64_t threads = launch.block.volume();
  if (!launch.grid) return {};
  const Remark seen = threads == 1 ? remark(RemarkKind::one_thread_a_block)
                      : threads < warp_size
                          ? remark(RemarkKind::partly_filled_warps, threads)
                          : remark(RemarkKind::many_small_blocks, launch.grid->volume(), threads);
  const auto is_larger = [&](std::uint32_t size) {
    return size >= 2 * threads && size <= threads_of(launch);
  };
  return reshaping(evidence, sizes_that(is_larger), seen);
}

// Threads that work together need their block as it is, but fewer blocks can each do more.
std::vector<Finding> short_lived_blocks(const Evidence& evidence) {
  constexpr double least_starting_share = 0.65, fewest_warps = 24, most_saved = 0.3, margin = 1.3;
  const auto now = pressure_of(evidence);
  if (!now || now->share(Limit::block_starts) < least_starting_share) return {};
  const std::uint32_t count = now->joinable(8, fewest_warps);
  if (count < 2 || evidence.profile.launch.grid->x < count || !evidence.facts.threads_cooperate) return {};
  const double kept =
      std::max(1 - most_saved, margin * std::max({now->share(Limit::dram), now->share(Limit::atomics),
                                                  now->l1_share(), now->share(Limit::arithmetic)}));
  Finding finding =
      launch_finding({evidence}, now->gain_at(kept * now->busy_seconds),
                     remark(RemarkKind::many_small_blocks, now->work.blocks, now->work.block_threads),
                     common::LoopOverBlocks{{{}, count}});
  finding.advice.after =
      remark(RemarkKind::other_blocks, now->work.blocks, std::ceil(now->work.blocks / count));
  return {finding};
}

// Blocks are so large that some multiprocessors get none, or one more than the others, or wait for their
// ends.
std::vector<Finding> large_blocks(const Evidence& evidence) {
  constexpr std::uint64_t most_blocks_a_multiprocessor = 4;
  const Launch& launch = evidence.profile.launch;
  if (!launch.grid || evidence.groups.empty()) return {};
  const std::uint64_t blocks = launch.grid->volume(), threads = launch.block.volume();
  const std::uint64_t multiprocessors = evidence.groups.front().multiprocessors;
  if (gain_of_even_work(evidence)) {
    const double active = pressure_of(evidence).value().measured.active_share;
    return reshaping(evidence, {2 * warp_size},
                     remark(RemarkKind::blocks_end_unevenly, threads, 100 * active));
  }
  const Remark seen =
      2 * blocks < multiprocessors
          ? remark(RemarkKind::few_large_blocks, counted(blocks, "block"), threads, multiprocessors)
          : remark(RemarkKind::uneven_waves, blocks, threads, multiprocessors);
  if (blocks > most_blocks_a_multiprocessor * multiprocessors)
    return threads > 2 * usual_block_threads
               ? reshaping(evidence, {usual_block_threads}, remark(RemarkKind::blocks_drain, threads))
               : std::vector<Finding>();
  // With half as many threads as usual, a block has a warp for each of an SM's four schedulers.
  const std::uint64_t largest = 2 * blocks < multiprocessors ? usual_block_threads / 2 : usual_block_threads;
  return reshaping(
      evidence, sizes_that([&](std::uint32_t size) { return 2 * size <= threads && size <= largest; }), seen);
}

}  // namespace coalesce
