#include <algorithm>
#include <cmath>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/listing.hpp"
#include "analysis/source/kernel_facts.hpp"

namespace coalesce {
namespace {

constexpr double least_reshaping_speed_up = 1.25;
constexpr std::uint32_t usual_block_threads = 256;

struct Reshaped {
  common::WidenBlock fix;
  ReplayedLaunch launch;
};

common::WidenBlock block_of(std::uint32_t threads, const Launch& launch) {
  const Dim3 grid = launch.grid.value_or(Dim3{});
  if (std::uint64_t{grid.y} * launch.block.y == 1) return {{{}, threads, 1}};
  return {{{}, warp_size, threads / warp_size}};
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
  launch.gain = predict_gain(launch);
  return {fix, std::move(launch)};
}

// The same threads in blocks of the best of these sizes, which stand in the order of preference.
std::vector<Finding> reshaping(const Evidence& evidence, const std::vector<std::uint32_t>& sizes,
                               const Remark& seen) {
  constexpr double clearly_better = 1.1;
  const Launch& shape = evidence.profile.launch;
  if (sizes.empty() || evidence.groups.empty() || !evidence.origin.library.empty() || shape.block.z > 1 ||
      evidence.origin.language == Language::triton)
    return {};
  const KernelFacts kernel = read_kernel(evidence.recording.source_lines, evidence.profile);
  if (kernel.threads_cooperate) return {};
  std::optional<Reshaped> best;
  for (const std::uint32_t threads : sizes) {
    Reshaped each = in_blocks_of(threads, evidence);
    if (!best ||
        each.launch.gain.speed_up.value_or(0) > clearly_better * best->launch.gain.speed_up.value_or(0))
      best.emplace(std::move(each));
  }
  if (!is_clear_gain(evidence, best->launch.gain, least_reshaping_speed_up)) return {};
  Finding finding = launch_finding(best->launch, best->launch.gain, seen, best->fix);
  finding.advice.places.launch->has_global_index = kernel.has_global_index;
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

// The threads are in so few blocks that some multiprocessors get none, or one more than the others.
std::vector<Finding> few_blocks(const Evidence& evidence) {
  constexpr std::uint64_t most_blocks_a_multiprocessor = 4;
  const Launch& launch = evidence.profile.launch;
  if (!launch.grid || evidence.groups.empty()) return {};
  const std::uint64_t blocks = launch.grid->volume(), threads = launch.block.volume();
  const std::uint64_t multiprocessors = evidence.groups.front().multiprocessors;
  if (blocks > most_blocks_a_multiprocessor * multiprocessors) return {};
  const Remark seen =
      2 * blocks < multiprocessors
          ? remark(RemarkKind::few_large_blocks, counted(blocks, "block"), threads, multiprocessors)
          : remark(RemarkKind::uneven_waves, blocks, threads, multiprocessors);
  return reshaping(evidence, sizes_that([&](std::uint32_t size) { return 2 * size <= threads; }), seen);
}

}  // namespace coalesce
