#include <algorithm>
#include <cmath>

#include "analysis/access/lane_pattern.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/source/kernel_facts.hpp"

namespace coalesce {
namespace {

constexpr double least_joining_speed_up = 1.15;

// Of one launch. A microsecond matters only if it is saved many times.
double least_saving(const Evidence& evidence) {
  return std::max(0.5e-6, 5e-6 / std::max(evidence.launches, 1.0));
}

double requests_of(const std::vector<Instruction>& accesses, AccessKind kind) {
  double requests = 0;
  for (const Instruction& access : accesses)
    requests += access.kind == kind ? static_cast<double>(access.traffic.value_or(Traffic{}).requests) : 0;
  return requests;
}

// The most threads that can become one, and still leave every SM with so many warps.
std::uint32_t joinable(const Pressure& now, std::uint32_t most, double fewest_warps) {
  while (most > 1 && now.work.warps() / most < fewest_warps * now.measured.gpu.multiprocessors) most /= 2;
  return most;
}

std::vector<Finding> joining(const Evidence& evidence, const Pressure& now, const Limits& limits, Remark seen,
                             Fix fix) {
  const Gain gain = now.gain_at(limits.combined());
  if (!is_clear_gain(evidence, gain, least_joining_speed_up, least_saving(evidence))) return {};
  const double count = common::part_of<common::JoinsThreads>(fix)->count;
  const auto threads = static_cast<double>(threads_of(evidence.profile.launch));
  Finding finding = launch_finding({evidence}, gain, std::move(seen), std::move(fix));
  finding.advice.after = remark(RemarkKind::more_threads, threads, std::ceil(threads / count));
  return {finding};
}

// From the busiest global accesses, where a finding about the launch starts out.
void move_to_lines(const Evidence& evidence, const std::vector<Part>& parts, Finding& finding) {
  common::accesses_of(finding.advice.fix).clear();
  Finding moved = finding_at(evidence, parts, {}, finding.advice.fix);
  finding.sites = std::move(moved.sites);
  finding.advice.fix = std::move(moved.advice.fix);
}

// The loads of each thread are mostly those of its neighbours too, as in a stencil.
bool reads_window(const Evidence& evidence, const Workload& work) {
  constexpr double fewest_loads = 4, fewest_reads_of_a_byte = 3;
  const auto& footprint = evidence.profile.footprint;
  const auto is_regular = [](const AccessGroup& group) {
    return !has_irregular_steps(group.elements, group.element_bytes);
  };
  return work.loads.requests >= fewest_loads * work.warps() && footprint &&
         work.loads.bytes >= fewest_reads_of_a_byte * static_cast<double>(footprint->read_bytes) &&
         std::ranges::all_of(evidence.groups, is_regular);
}

// Narrow cells waste sectors too, but never many.
bool is_wasteful(const Evidence& evidence) {
  constexpr double most_sectors_a_request = 4.5, most_over_fewest = 1.5;
  Traffic all;
  for (const AccessGroup& group : evidence.groups) all += group.traffic;
  return evidence.sectors > most_sectors_a_request * static_cast<double>(all.requests) &&
         evidence.sectors > most_over_fewest * static_cast<double>(all.fewest_sectors);
}

// A thread for each cell of a grid starts, works out its indices, waits once for a few loads, and ends.
std::vector<Finding> one_cell_each(const Evidence& evidence, const Pressure& now) {
  constexpr double most_requests = 100, fewest_warps = 48;
  const Workload& work = now.work;
  // Checks of the edges and indices take a few instructions for each load. Far more than that is other work.
  constexpr double fewest_instructions_a_load = 5.5, most_instructions_a_load = 30, least_issuing_share = 0.6;
  const double instructions_a_load = work.instructions / std::max(work.loads.requests, 1.0);
  const bool spares_checks =
      reads_window(evidence, work) && now.share(Limit::arithmetic) >= least_issuing_share &&
      instructions_a_load >= fewest_instructions_a_load && instructions_a_load <= most_instructions_a_load;
  // The warps at the edges become slower, which a single wave would not hide.
  const std::uint32_t count = joinable(now, 4, spares_checks ? 2 * fewest_warps : fewest_warps);
  const double requests = work.requests() / work.warps();
  if (count < 2 || requests > most_requests || is_wasteful(evidence) || work.atomics.requests > 0 ||
      work.other.local_sectors() > 0)
    return {};
  const AccessGroup& busiest = *std::ranges::max_element(
      evidence.groups, {}, [](const AccessGroup& group) { return group.traffic.requests; });
  const double width = static_cast<double>(busiest.spans.front().width);
  // The more bytes a thread has under way already, the less it gains. These were fitted to 14 stencils and
  // filters.
  constexpr double least_kept = 0.45, kept_for_a_word = 0.025, kept_arithmetic = 0.8, kept_by_window = 0.65;
  double kept =
      std::min(1.0, least_kept + kept_for_a_word * requests * std::max(1.0, width / common::bank_bytes));
  if (spares_checks) kept = kept_by_window;
  if (count == 2) kept = std::sqrt(kept);
  Limits limits;
  limits[Limit::dram] = now.limits[Limit::dram];
  limits[Limit::latency] =
      std::max(kept * now.busy_seconds, spares_checks ? 0 : kept_arithmetic * now.limits[Limit::arithmetic]);
  // Instructions beyond those of its accesses stay, and may be unseen.
  constexpr double most_light_instructions = 100;
  if (!spares_checks && (work.instructions > most_light_instructions * work.warps() ||
                         (!now.measured.instructions && now.limits.combined() < now.busy_seconds / 2)))
    return {};
  const Remark seen = spares_checks ? remark(RemarkKind::indexes_each_load, work.instructions / work.warps(),
                                             work.loads.requests / work.warps())
                                    : remark(RemarkKind::little_each, requests);
  std::vector<Finding> found = joining(evidence, now, limits, seen, common::SeveralCells{{{}, count}});
  for (Finding& finding : found) {
    finding.advice.places.reads_window = spares_checks;
    finding.advice.places.has_narrow_cells = width < common::bank_bytes;
  }
  return found;
}

// Each thread loads one element, and its block then spends far longer on making one result of them.
std::vector<Finding> one_term_each(const Evidence& evidence, const Pressure& now) {
  constexpr double most_loads = 4, most_results = 4, fewest_warps = 24;
  const Workload& work = now.work;
  const std::uint32_t count = joinable(now, 8, fewest_warps);
  const auto is_result = [](const AccessGroup& group) {
    return group.kind == AccessKind::load ||
           group.traffic.bytes <= group.traffic.requests * group.element_bytes;
  };
  const auto& shared = evidence.profile.instructions[MemorySpace::shared];
  if (count < 2 || work.loads.requests > most_loads * work.warps() ||
      work.loads.requests < work.warps() / 2 || work.writes.requests > most_results * work.blocks ||
      !std::ranges::all_of(evidence.groups, is_result) || requests_of(shared, AccessKind::store) == 0 ||
      requests_of(shared, AccessKind::atomic) > 0)
    return {};
  // Otherwise the blocks do not just share one long array out.
  const auto has_grid_index = [&](const AccessGroup& group) {
    return group.kind != AccessKind::load || source_mentions(evidence, group, {"blockDim"});
  };
  if (evidence.profile.launch.grid->y > 1 || !std::ranges::all_of(evidence.groups, has_grid_index)) return {};
  constexpr double kept_by_loop = 0.3;
  Limits limits = now.limits;
  for (const Limit limit : {Limit::l1, Limit::arithmetic, Limit::block_starts, Limit::atomics})
    limits[limit] /= count;
  limits[Limit::latency] = now.busy_seconds * std::lerp(1.0 / count, 1.0, kept_by_loop);
  return joining(evidence, now, limits, remark(RemarkKind::reduces_too_soon, work.block_threads),
                 common::SumFirst{{{}, count}});
}

// As in a tiled product, each of a thread's multiplications needs its own reads from shared memory.
std::vector<Finding> one_output_each(const Evidence& evidence, const Pressure& now) {
  constexpr std::uint32_t count = 4, narrowest_tile = 16;
  constexpr double least_l1_share = 0.55, fewest_reads_of_a_tile = 4, fewest_tiles = 4, fewest_warps = 12;
  const Dim3& block = evidence.profile.launch.block;
  const auto& shared = evidence.profile.instructions[MemorySpace::shared];
  const double reads = requests_of(shared, AccessKind::load), fills = requests_of(shared, AccessKind::store);
  const double warps = warps_counted_in(evidence.profile);
  if (block.x != block.y || block.x < narrowest_tile || joinable(now, count, fewest_warps) < count ||
      now.share(Limit::l1) < least_l1_share || reads < fewest_reads_of_a_tile * fills ||
      fills < 2 * fewest_tiles * warps || now.work.writes.requests > 2 * now.work.warps())
    return {};
  constexpr double kept = 0.62;
  Limits limits;
  limits[Limit::l1] = kept * now.busy_seconds;
  limits[Limit::dram] = now.limits[Limit::dram];
  std::vector<Finding> found =
      joining(evidence, now, limits, remark(RemarkKind::reads_tiles_for_one, reads / warps),
              common::SeveralOutputs{{{}, count}});
  if (found.empty()) return {};
  std::vector<Part> parts;
  for (const Instruction& access : shared) {
    if (access.kind == AccessKind::load && access.traffic)
      parts.push_back({&access, static_cast<double>(access.traffic->requests)});
  }
  move_to_lines(evidence, parts, found.front());
  return found;
}

// An unrolled loop has several instructions for a line.
double passes_of_line(const AccessProfile& profile, MemorySpace space, const Instruction& access) {
  double requests = 0;
  for (const Instruction& other : profile.instructions[space]) {
    if (other.source == access.source && other.kind == access.kind)
      requests += static_cast<double>(other.traffic.value_or(Traffic{}).requests);
  }
  return requests / warps_counted_in(profile);
}

std::optional<NamedLine> block_stride_loop_around(const SourceLines& source, const Instruction& access) {
  for (const SourceLocation& frame : access.source) {
    const FunctionText function(source, frame);
    for (const LoopText& loop : function.loops_around()) {
      const auto parts = split_at(loop.header, ";");
      const auto step = function.names_behind(parts.back());
      if (function.names_behind(parts.front()).contains("threadIdx") && step.contains("blockDim") &&
          !step.contains("gridDim"))
        return loop.counter;
    }
  }
  return std::nullopt;
}

// A block for each item steps through it by blockDim, in so few passes that its warps mostly repeat each
// other.
std::vector<Finding> few_passes_each(const Evidence& evidence, const Pressure& now) {
  constexpr std::uint32_t threads = 2 * warp_size;
  constexpr double most_passes = 4, fewest_blocks = 16, most_memory_share = 0.5, most_speed_up = 2;
  const Workload& work = now.work;
  if (work.block_threads < 2 * threads || work.blocks < fewest_blocks * now.measured.gpu.multiprocessors ||
      work.resident_blocks * work.block_warps() < now.measured.gpu.resident_warps / 2.0 ||
      now.share(Limit::dram) > most_memory_share)
    return {};
  std::optional<NamedLine> loop;
  std::vector<Part> parts;
  double passes = INFINITY;
  for (const MemorySpace space : {MemorySpace::global, MemorySpace::shared}) {
    for (const Instruction& access : evidence.profile.instructions[space]) {
      if (!access.traffic || access.traffic->bytes <= access.traffic->requests * access.width) continue;
      const auto around = block_stride_loop_around(evidence.recording.source_lines, access);
      if (!around && space == MemorySpace::global) return {};
      if (!around) continue;
      loop = around;
      parts.push_back({&access, static_cast<double>(access.traffic->requests)});
      passes = std::min(passes, passes_of_line(evidence.profile, space, access));
    }
  }
  if (!loop || passes > most_passes) return {};
  const Gain gain{.why = remark(RemarkKind::depends_on_work), .range = Bounds{1, most_speed_up}};
  Finding finding = launch_finding({evidence}, gain, remark(RemarkKind::short_rounds, work.block_threads),
                                   common::ResizeBlock{{}, threads});
  finding.advice.after =
      remark(RemarkKind::more_threads, work.blocks * work.block_threads, work.blocks * threads);
  finding.advice.places.loop = loop;
  move_to_lines(evidence, parts, finding);
  return {finding};
}

bool is_users_launch(const Evidence& evidence) {
  return evidence.profile.launch.grid && !evidence.groups.empty() && evidence.origin.library.empty() &&
         evidence.origin.language != Language::triton;
}

// Of the counted warps, those that make any access.
double working_share(const Evidence& evidence) {
  double requests = 0;
  for (const auto& accesses : evidence.profile.instructions) {
    for (const Instruction& access : accesses)
      requests = std::max(requests, static_cast<double>(access.traffic.value_or(Traffic{}).requests));
  }
  return requests / warps_counted_in(evidence.profile);
}

constexpr double most_working_share = 0.3;

}  // namespace

// So many threads each do so little that they spend their time on what every thread has to do.
std::vector<Finding> short_threads(const Evidence& evidence) {
  if (!is_users_launch(evidence) || working_share(evidence) <= most_working_share) return {};
  const auto now = pressure_of(evidence);
  if (!now) return {};
  const KernelFacts kernel = read_kernel(evidence.recording.source_lines, evidence.profile);
  if (!kernel.threads_cooperate && kernel.has_global_index) return one_cell_each(evidence, *now);
  if (auto found = few_passes_each(evidence, *now); !found.empty() || !kernel.threads_cooperate) return found;
  return evidence.profile.launch.block.y > 1 ? one_output_each(evidence, *now)
                                             : one_term_each(evidence, *now);
}

// The grid is so much larger than the work that starting its blocks takes the time.
std::vector<Finding> idle_blocks(const Evidence& evidence) {
  constexpr double least_starting_share = 0.5;
  if (!is_users_launch(evidence) || !evidence.profile.why_stopped.empty()) return {};
  const double working = working_share(evidence);
  const auto now = working <= most_working_share ? pressure_of(evidence) : std::nullopt;
  if (!now || now->share(Limit::block_starts) < least_starting_share) return {};
  Limits limits = now->limits;
  for (const Limit limit : {Limit::block_starts, Limit::latency, Limit::arithmetic}) limits[limit] *= working;
  const Gain gain = now->gain_at(limits.combined(now->measured.gpu.timing.fixed_seconds));
  if (!is_clear_gain(evidence, gain, least_joining_speed_up, least_saving(evidence))) return {};
  Finding finding = launch_finding({evidence}, gain,
                                   remark(RemarkKind::most_warps_idle, 100 * (1 - working), now->work.blocks),
                                   common::ShrinkGrid{});
  finding.advice.after =
      remark(RemarkKind::other_blocks, now->work.blocks, std::ceil(working * now->work.blocks));
  return {finding};
}

}  // namespace coalesce
