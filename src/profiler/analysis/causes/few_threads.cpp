#include <algorithm>
#include <cmath>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/source/kernel_facts.hpp"
#include "recording/device_traits.hpp"

namespace coalesce {
namespace {

// The edit is larger than a new block size, and has to earn that.
constexpr double least_spreading_speed_up = 1.3;
constexpr double least_loop_share = 0.8;  // of the launch's requests

// How often a thread passes the line of this access. An unrolled loop has several instructions for it.
double iterations_of(const Evidence& evidence, const AccessGroup& access) {
  const Instruction& first = *access.instructions.front();
  double requests = 0;
  for (const AccessGroup& group : evidence.groups) {
    for (const Instruction* other : group.instructions) {
      if (other->source == first.source && group.kind == access.kind &&
          group.pointee.start == access.pointee.start)
        requests += static_cast<double>(other->traffic->requests);
    }
  }
  const Launch& launch = evidence.profile.launch;
  return requests * scale_to_launch(evidence.profile).value_or(1) /
         static_cast<double>(launch.grid->volume() * launch.warps_per_block());
}

bool is_one_thread(const Evidence& evidence) {
  const auto is_first = [](const WarpRequest& request) { return request.warp == 0 && request.active == 1; };
  return std::ranges::all_of(evidence.groups, [&](const AccessGroup& group) {
    return std::ranges::all_of(group.elements, is_first);
  });
}

// An access of a grid-stride loop that makes several iterations.
const AccessGroup* striding_access(const Evidence& evidence) {
  const auto found = std::ranges::find_if(evidence.groups, [&](const AccessGroup& group) {
    const std::uint64_t pass = threads_of(evidence.profile.launch) * group.spans.front().width;
    return group.round_step > 0 && static_cast<std::uint64_t>(group.round_step) % pass == 0;
  });
  return found == evidence.groups.end() ? nullptr : &*found;
}

// A loop that stays at the same addresses repeats its work, or builds on it.
bool moves_through_data(const Evidence& evidence) {
  return std::ranges::any_of(evidence.groups, [](const AccessGroup& group) { return group.round_step != 0; });
}

// What the threads of one launch do in their main loop.
struct LoopWork {
  double threads = 0;
  double iterations = 0;  // of each
  std::optional<FreeLoop> loop;
};

common::SpreadLoop spread_over_grid(const Evidence& evidence, const LoopWork& work, const KernelFacts& kernel,
                                    const common::GpuTraits& gpu) {
  constexpr std::uint64_t usual_threads = 256;
  const std::uint64_t now = evidence.profile.launch.block.volume();
  const std::uint64_t threads = kernel.threads_cooperate || now >= usual_threads / 2 ? now : usual_threads;
  // Each block's totals have to be combined with the others'.
  const double resident =
      work.loop && !work.loop->totals.empty() ? usual_threads * 2 : gpu.resident_warps * warp_size;
  const double most = gpu.multiprocessors * std::ceil(resident / static_cast<double>(threads));
  const double needed = std::ceil(work.threads * work.iterations / static_cast<double>(threads));
  return {{}, static_cast<std::uint64_t>(std::min(most, needed)), threads, kernel.strides_by_grid};
}

std::vector<Finding> with_more_threads(const Evidence& evidence, const LoopWork& work, const Fix& fix,
                                       const common::GpuTraits& gpu) {
  ReplayedLaunch launch{evidence, behaviour_of(fix)};
  launch.apply_fix_to(all_groups_of(evidence));
  const Gain gain = predict_gain(launch);
  if (!is_clear_gain(evidence, gain, least_spreading_speed_up)) return {};
  const Remark iterations =
      remark(scale_to_launch(evidence.profile) ? RemarkKind::about : RemarkKind::at_least,
             std::round(work.iterations));
  const Remark seen = work.threads == 1
                          ? remark(RemarkKind::one_thread_loops, iterations)
                          : remark(RemarkKind::few_threads_loop, work.threads,
                                   gpu.multiprocessors * gpu.resident_warps * warp_size, iterations);
  Finding finding = launch_finding(launch, gain, seen, fix);
  const auto* spread = std::get_if<common::SpreadLoop>(&fix);
  finding.advice.after =
      remark(RemarkKind::more_threads, work.threads,
             spread != nullptr ? static_cast<double>(spread->blocks * spread->block_threads)
                               : warp_size * work.threads);
  if (work.loop) {
    finding.advice.places.loop = work.loop->counter;
    finding.advice.places.totals = work.loop->totals;
  }
  return {finding};
}

}  // namespace

// Too few threads to fill the GPU each run a long loop, whose iterations others could share.
std::vector<Finding> few_threads(const Evidence& evidence) {
  constexpr double most_filled_share = 0.25, fewest_strides = 4, fewest_shared_iterations = 2 * warp_size;
  const Launch& launch = evidence.profile.launch;
  if (!launch.grid || evidence.groups.empty() || !evidence.origin.library.empty() ||
      launch.device >= evidence.recording.devices.size())
    return {};
  const common::GpuTraits gpu = traits_of(evidence.recording.devices[launch.device]);
  const auto warps = static_cast<double>(launch.grid->volume() * launch.warps_per_block());
  if (warps > most_filled_share * gpu.multiprocessors * gpu.resident_warps) return {};

  const SourceLines& source = evidence.recording.source_lines;
  KernelFacts kernel = read_kernel(source, evidence.profile);
  const AccessGroup& busiest = *std::ranges::max_element(
      evidence.groups, {}, [](const AccessGroup& group) { return group.traffic.requests; });
  LoopWork work{is_one_thread(evidence) ? 1 : static_cast<double>(threads_of(launch)),
                iterations_of(evidence, busiest),
                free_loop_around(source, evidence.profile, *busiest.instructions.front())};
  if (const AccessGroup* striding = kernel.strides_by_grid ? striding_access(evidence) : nullptr) {
    LoopWork strides = work;
    strides.iterations = iterations_of(evidence, *striding);
    if (strides.iterations >= fewest_strides)
      return with_more_threads(evidence, strides, spread_over_grid(evidence, strides, kernel, gpu), gpu);
  }
  if (!work.loop || work.loop->share < least_loop_share || work.iterations < fewest_strides) return {};
  kernel.strides_by_grid = work.loop->follows_grid;
  const bool has_all_the_work =
      work.threads == 1 ||
      (launch.grid->volume() == 1 && work.loop->starts_at_thread && !kernel.has_global_index);
  if (has_all_the_work || (kernel.strides_by_grid && work.loop->share == 1))
    return with_more_threads(evidence, work, spread_over_grid(evidence, work, kernel, gpu), gpu);
  if (!moves_through_data(evidence) || kernel.threads_cooperate || kernel.strides_by_grid ||
      work.iterations < fewest_shared_iterations || works_on_local_arrays(evidence))
    return {};
  return with_more_threads(evidence, work, common::WarpPerRow{}, gpu);
}

}  // namespace coalesce
