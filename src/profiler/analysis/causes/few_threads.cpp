#include <algorithm>
#include <cctype>
#include <cmath>

#include "analysis/access/thread_plans.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/causes/seeding.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/source/kernel_facts.hpp"
#include "analysis/source/kernel_lines.hpp"
#include "recording/device_traits.hpp"

namespace coalesce {
namespace {

// The edit is larger than a new block size, and has to earn that.
constexpr double least_spreading_speed_up = 1.3;
constexpr double least_loop_share = 0.8;  // of the launch's requests

// A group can also hold an access from before the loop.
const Instruction& busiest_of(const AccessGroup& group) {
  return *std::ranges::max(group.instructions, {},
                           [](const Instruction* each) { return each->traffic->requests; });
}

// How often a thread passes the line of this access. An unrolled loop has several instructions for it.
double iterations_of(const Evidence& evidence, const AccessGroup& access) {
  const Instruction& first = busiest_of(access);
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
  const Instruction* tile = nullptr;  // a read from shared memory, if that is where the loop finds its data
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

// None unless it is clear.
std::optional<Gain> gain_of_spreading(const ReplayedLaunch& launch) {
  for (const Gain& gain : {predict_gain(launch), gain_with_more_warps(launch)}) {
    if (is_clear_gain(launch.seen, gain, least_spreading_speed_up)) return gain;
  }
  return std::nullopt;
}

std::vector<Finding> with_more_threads(const Evidence& evidence, const LoopWork& work, const Fix& fix,
                                       const common::GpuTraits& gpu) {
  ReplayedLaunch launch{evidence, behaviour_of(fix)};
  // Lanes that read one word of a tile between them would each load their own.
  if (work.tile != nullptr)
    launch.other_after.wavefronts *= std::max(1U, work.tile->width / common::bank_bytes);
  else
    launch.apply_fix_to(all_groups_of(evidence));
  const auto gain =
      work.tile != nullptr ? std::optional(gain_with_more_warps(launch)) : gain_of_spreading(launch);
  if (!gain || !is_clear_gain(evidence, *gain, least_spreading_speed_up)) return {};
  const Remark iterations =
      remark(scale_to_launch(evidence.profile) ? RemarkKind::about : RemarkKind::at_least,
             std::round(work.iterations));
  const Remark seen = work.threads == 1
                          ? remark(RemarkKind::one_thread_loops, iterations)
                          : remark(RemarkKind::few_threads_loop, work.threads,
                                   gpu.multiprocessors * gpu.resident_warps * warp_size, iterations);
  Finding finding = launch_finding(launch, *gain, seen, fix);
  const auto* spread = std::get_if<common::SpreadLoop>(&fix);
  finding.advice.after =
      remark(RemarkKind::more_threads, work.threads,
             spread != nullptr ? static_cast<double>(spread->blocks * spread->block_threads)
                               : warp_size * work.threads);
  if (work.loop) {
    finding.advice.places.loop = work.loop->counter;
    finding.advice.places.totals = work.loop->totals;
    finding.advice.places.keeps_best = work.loop->keeps_best;
  }
  finding.advice.places.has_block_barriers = spread == nullptr && evidence.facts.only_waits;
  if (work.tile != nullptr)
    finding.advice.places.tile = work.tile->declarations.empty() ? "" : work.tile->declarations.front().name;
  return {finding};
}

// The block only fills a tile together, and then each thread passes over all of it.
std::optional<LoopWork> work_on_tiles(const Evidence& evidence) {
  constexpr double fewest_reads_of_a_fill = 8;
  const Instruction* busiest = nullptr;
  double reads = 0, fills = 0;
  const auto& shared = evidence.profile.instructions[MemorySpace::shared];
  for (const Instruction& access : shared) {
    if (!access.traffic || access.kind == AccessKind::atomic) return std::nullopt;
    const Traffic& traffic = *access.traffic;
    (access.kind == AccessKind::load ? reads : fills) += static_cast<double>(traffic.requests);
    if (access.kind != AccessKind::load) continue;
    if (traffic.bytes >= 2 * traffic.requests * access.width) return std::nullopt;
    if (busiest == nullptr || traffic.requests > busiest->traffic->requests) busiest = &access;
  }
  // One thread that passes over the tile alone is combining the block's results.
  const auto is_one_lane = [](const WarpRequest& request) { return request.active == 1; };
  if (busiest == nullptr || reads < fewest_reads_of_a_fill * fills ||
      std::ranges::all_of(busiest->requests, is_one_lane))
    return std::nullopt;
  const Launch& launch = evidence.profile.launch;
  const auto filling = std::ranges::max_element(
      evidence.groups, {}, [](const AccessGroup& group) { return group.traffic.requests; });
  LoopWork work{static_cast<double>(threads_of(launch)),
                iterations_of(evidence, *filling) * static_cast<double>(launch.block.volume()),
                free_loop_around(evidence.recording.source_lines, evidence.profile, *busiest), busiest};
  return work.loop && 2 * work.loop->iterations.value_or(warp_size) >= warp_size ? std::optional(work)
                                                                                 : std::nullopt;
}

// As in `cells_per_thread`.
bool names_run_length(std::string_view name) {
  std::string letters;
  for (const unsigned char c : name) {
    if (c != '_') letters += static_cast<char>(std::tolower(c));
  }
  return letters.find("perthread") != std::string::npos || letters.find("chunk") != std::string::npos;
}

// The loop's header shows that more threads would each do less, whatever its body is. It may make no access
// at all.
std::vector<Finding> with_shorter_runs(const Evidence& evidence, const KernelFacts& kernel,
                                       const common::GpuTraits& gpu) {
  const SourceLines& source = evidence.recording.source_lines;
  const Launch& shape = evidence.profile.launch;
  const std::vector<KernelLine> lines = lines_of_kernel(source, evidence.profile);
  std::vector<NamedLine> lengths;
  bool strides = false;
  for (const KernelLine& line : lines) {
    if (!has_word(line.words, "for") && !has_word(line.words, "while")) continue;
    const FunctionText function(source, line.source);
    for (const std::string_view name : function.names_behind(line.words)) {
      strides |= name == "gridDim";
      if (names_run_length(name) && std::ranges::count(lengths, name, &NamedLine::name) == 0)
        lengths.push_back({std::string(name), line.source});
    }
  }
  double passes = 0;
  for (const AccessGroup& group : evidence.groups) {
    const auto is_around = [&](const KernelLine& line) {
      return line.is_in_loop && std::ranges::count(group.instructions.front()->source, line.source) > 0;
    };
    if (std::ranges::any_of(lines, is_around)) passes = std::max(passes, iterations_of(evidence, group));
  }
  const auto threads = static_cast<double>(threads_of(shape));
  const double room = gpu.multiprocessors * gpu.resident_warps * warp_size;
  const double factor = std::floor(std::min(room / threads, passes > 0 ? passes : room));
  // The accesses of a grid-stride loop would have shown its iterations.
  if (factor < 2 || (strides ? passes > 0 : lengths.empty())) return {};
  const std::uint64_t blocks = static_cast<std::uint64_t>(factor) * shape.grid->volume();
  const Fix fix = strides ? Fix(common::SpreadLoop{{}, blocks, shape.block.volume(), kernel.strides_by_grid})
                          : common::SmallerChunks{{}, static_cast<std::uint64_t>(factor)};
  ReplayedLaunch launch{evidence, behaviour_of(fix)};
  launch.fix.blocks = static_cast<double>(blocks);
  // Each new thread has a generator of its own to seed.
  launch.added_instructions = (factor - 1) * seeding_in(evidence).instructions;
  const Gain gain = gain_with_more_warps(launch);
  if (!is_clear_gain(evidence, gain, least_spreading_speed_up)) return {};
  Finding finding =
      launch_finding(launch, gain, remark(RemarkKind::few_threads_take_runs, threads, room), fix);
  finding.advice.after = remark(RemarkKind::more_threads, threads, factor * threads);
  finding.advice.places.loops = lengths;
  return {finding};
}

}  // namespace

// Too few threads to fill the GPU each run a long loop, whose iterations others could share.
std::vector<Finding> few_threads(const Evidence& evidence) {
  constexpr double most_filled_share = 0.25, fewest_strides = 4;
  const Launch& launch = evidence.profile.launch;
  if (!launch.grid || evidence.groups.empty() || !evidence.origin.library.empty() ||
      launch.device >= evidence.recording.devices.size())
    return {};
  const common::GpuTraits gpu = traits_of(evidence.recording.devices[launch.device]);
  const auto warps = static_cast<double>(launch.grid->volume() * launch.warps_per_block());
  const double filled = warps / gpu.multiprocessors / gpu.resident_warps;
  // Lanes that share a loop also even out the SMs' work, which pays in a fuller GPU too.
  const bool has_room_for_blocks = filled <= most_filled_share;
  if (filled > 2 * most_filled_share) return {};
  // In a nearly empty GPU, lanes that get no iteration cost nothing.
  const double fewest_shared_iterations = filled <= most_filled_share / 2 ? warp_size / 2 : 2 * warp_size;

  const SourceLines& source = evidence.recording.source_lines;
  KernelFacts kernel = evidence.facts;
  const AccessGroup& busiest = *std::ranges::max_element(
      evidence.groups, {}, [](const AccessGroup& group) { return group.traffic.requests; });
  LoopWork work{is_one_thread(evidence) ? 1 : static_cast<double>(threads_of(launch)),
                iterations_of(evidence, busiest),
                free_loop_around(source, evidence.profile, busiest_of(busiest))};
  if (const AccessGroup* striding =
          kernel.strides_by_grid && has_room_for_blocks ? striding_access(evidence) : nullptr) {
    LoopWork strides = work;
    strides.iterations = iterations_of(evidence, *striding);
    if (strides.iterations >= fewest_strides)
      return with_more_threads(evidence, strides, spread_over_grid(evidence, strides, kernel, gpu), gpu);
  }
  if (auto found = with_shorter_runs(evidence, kernel, gpu); has_room_for_blocks && !found.empty())
    return found;
  if (const auto tiled = work_on_tiles(evidence); tiled && tiled->iterations >= fewest_shared_iterations)
    return with_more_threads(evidence, *tiled, common::WarpPerRow{}, gpu);
  if (!work.loop || work.loop->share < least_loop_share) return {};
  work.iterations = std::min(work.iterations, work.loop->iterations.value_or(work.iterations));
  if (work.iterations < fewest_strides) return {};
  kernel.strides_by_grid = work.loop->follows_grid;
  const bool has_all_the_work =
      work.threads == 1 ||
      (launch.grid->volume() == 1 && work.loop->starts_at_thread && !kernel.has_global_index);
  if (has_all_the_work || (kernel.strides_by_grid && has_room_for_blocks && work.loop->share == 1))
    return with_more_threads(evidence, work, spread_over_grid(evidence, work, kernel, gpu), gpu);
  if (!moves_through_data(evidence) || (kernel.threads_cooperate && !kernel.only_waits) ||
      kernel.strides_by_grid || work.iterations < fewest_shared_iterations || works_on_local_arrays(evidence))
    return {};
  // Its iterations may be those of many short lists.
  if (walks_ragged_row(busiest) && !lanes_share_one_address(busiest_of(busiest)) &&
      facts_of(evidence, busiest).row_loop == work.loop->counter &&
      !suits_a_warp_per_row({evidence, busiest}))
    return {};
  return with_more_threads(evidence, work, common::WarpPerRow{}, gpu);
}

}  // namespace coalesce
