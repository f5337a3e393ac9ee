#include <algorithm>
#include <cmath>

#include "analysis/access/lane_pattern.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/gain/pressure.hpp"

namespace coalesce {
namespace {

double requests_of(const std::vector<Instruction>& accesses, AccessKind kind) {
  double requests = 0;
  for (const Instruction& access : accesses)
    requests += access.kind == kind ? static_cast<double>(access.traffic.value_or(Traffic{}).requests) : 0;
  return requests;
}

std::vector<Finding> joining(const Evidence& evidence, const Gain& gain, Remark seen, Fix fix) {
  if (!is_clear_gain(evidence, gain, worthwhile_speed_up, least_saving(evidence))) return {};
  const double count = common::part_of<common::JoinsThreads>(fix)->count;
  const auto threads = static_cast<double>(threads_of(evidence.profile.launch));
  Finding finding = launch_finding({evidence}, gain, std::move(seen), std::move(fix));
  finding.advice.after = remark(RemarkKind::more_threads, threads, std::ceil(threads / count));
  return {finding};
}

// The loads of each thread are mostly those of its neighbours too, as in a stencil.
bool reads_window(const Evidence& evidence, const Workload& work) {
  constexpr double fewest_loads = 4, fewest_reads_of_a_byte = 3;
  const auto& footprint = evidence.profile.footprint;
  const auto is_regular = [](const AccessGroup& group) {
    return !has_irregular_steps(group.elements, group.element_bytes);
  };
  // A table that all threads go through alike is no window.
  const bool differs_by_lane = std::ranges::any_of(evidence.groups, [](const AccessGroup& group) {
    return group.kind == AccessKind::load && !lanes_share_one_address(*group.instructions.front());
  });
  return differs_by_lane && work.loads.requests >= fewest_loads * work.warps() && footprint &&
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

// Smaller edits save a window's instructions more surely.
bool has_smaller_remedy(const Evidence& evidence, const Workload& work) {
  constexpr double least_special_share = 0.08;
  const auto pays = [&](const Finding& each) {
    return is_clear_gain(evidence, each.advice.gain, worthwhile_speed_up, least_saving(evidence));
  };
  return std::ranges::any_of(variable_size(evidence), pays) ||
         (work.special_instructions >= least_special_share * work.instructions &&
          std::ranges::any_of(precise_math(evidence), pays));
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
  const std::uint32_t count = now.joinable(4, spares_checks ? 2 * fewest_warps : fewest_warps);
  const double requests = work.requests() / work.warps();
  if (count < 2 || requests > most_requests || is_wasteful(evidence) || work.atomics.requests > 0 ||
      work.other.local_sectors() > 0 || (spares_checks && has_smaller_remedy(evidence, work)))
    return {};
  const AccessGroup& busiest = *std::ranges::max_element(
      evidence.groups, {}, [](const AccessGroup& group) { return group.traffic.requests; });
  const double width = static_cast<double>(busiest.spans.front().width);
  // The branch in each division of doubles keeps the cells' loads apart.
  if (width > common::bank_bytes && work.special_instructions >= work.warps()) return {};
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
  constexpr double most_light_instructions = 80;
  if (!spares_checks && (work.instructions > most_light_instructions * work.warps() ||
                         (!now.measured.instructions && now.limits.combined() < now.busy_seconds / 2)))
    return {};
  const Remark seen = spares_checks ? remark(RemarkKind::indexes_each_load, work.instructions / work.warps(),
                                             work.loads.requests / work.warps())
                                    : remark(RemarkKind::little_each, requests);
  std::vector<Finding> found =
      joining(evidence, now.gain_at(limits.combined()), seen, common::SeveralCells{{{}, count}});
  for (Finding& finding : found) {
    finding.advice.places.reads_window = spares_checks;
    finding.advice.places.has_narrow_cells =
        std::ranges::all_of(evidence.groups,
                            [](const AccessGroup& group) {
                              return group.spans.front().width < common::bank_bytes ||
                                     group.traffic.sectors == group.traffic.requests;
                            }) &&
        width < common::bank_bytes;
  }
  return found;
}

// All that the launch writes is one total, whatever shape its grid has.
bool makes_one_total(const Evidence& evidence) {
  return evidence.profile.footprint.value_or(Footprint{}).atomic_addresses == 1 &&
         std::ranges::count(evidence.groups, AccessKind::store, &AccessGroup::kind) == 0;
}

// Each thread loads one element, and its block then spends far longer on making one result of them.
std::vector<Finding> one_term_each(const Evidence& evidence, const Pressure& now) {
  constexpr double most_loads = 4, most_results = 4, fewest_warps = 24;
  const Workload& work = now.work;
  const std::uint32_t count = now.joinable(8, fewest_warps);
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
  if ((evidence.profile.launch.grid->y > 1 && !makes_one_total(evidence)) ||
      !std::ranges::all_of(evidence.groups, has_grid_index))
    return {};
  constexpr double kept_by_loop = 0.3;
  Limits limits = now.limits;
  for (const Limit limit : {Limit::l1, Limit::arithmetic, Limit::block_starts, Limit::atomics})
    limits[limit] /= count;
  limits[Limit::latency] = now.busy_seconds * std::lerp(1.0 / count, 1.0, kept_by_loop);
  return joining(evidence, now.gain_at(limits.combined()),
                 remark(RemarkKind::reduces_too_soon, work.block_threads), common::SumFirst{{{}, count}});
}

// As in a tiled product, each of a thread's multiplications needs its own reads from shared memory.
std::vector<Finding> one_output_each(const Evidence& evidence, const Pressure& now) {
  constexpr std::uint32_t count = 4, narrowest_tile = 16;
  constexpr double least_l1_share = 0.55, fewest_reads_of_a_tile = 4, fewest_tiles = 4, fewest_warps = 12;
  const Dim3& block = evidence.profile.launch.block;
  const auto& shared = evidence.profile.instructions[MemorySpace::shared];
  const double reads = requests_of(shared, AccessKind::load), fills = requests_of(shared, AccessKind::store);
  const double warps = warps_counted_in(evidence.profile);
  if (block.x != block.y || block.x < narrowest_tile || now.joinable(count, fewest_warps) < count ||
      now.share(Limit::l1) < least_l1_share || reads < fewest_reads_of_a_tile * fills ||
      fills < 2 * fewest_tiles * warps || now.work.writes.requests > 2 * now.work.warps())
    return {};
  // Where each value read gets much arithmetic, the reads are not what takes the time.
  constexpr double kept = 0.62, most_instructions_a_read = 8;
  if (now.work.instructions / now.work.warps() > most_instructions_a_read * reads / warps) return {};
  Limits limits;
  limits[Limit::l1] = kept * now.busy_seconds;
  limits[Limit::dram] = now.limits[Limit::dram];
  std::vector<Finding> found =
      joining(evidence, now.gain_at(limits.combined()),
              remark(RemarkKind::reads_tiles_for_one, reads / warps), common::SeveralOutputs{{{}, count}});
  if (found.empty()) return {};
  std::vector<Part> parts;
  for (const Instruction& access : shared) {
    if (access.kind == AccessKind::load && access.traffic)
      parts.push_back({&access, static_cast<double>(access.traffic->requests)});
  }
  move_to_lines(evidence, parts, found.front());
  return found;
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
  const auto is_short = [&](const BusyLoop& loop) {
    return loop.steps_by_block() && loop.passes() <= most_passes * warps_counted_in(evidence.profile);
  };
  if (!works_in_block_strides(evidence) || std::ranges::none_of(evidence.loops, is_short)) return {};
  return {resizing(evidence, threads,
                   {.why = remark(RemarkKind::depends_on_work), .range = Bounds{1, most_speed_up}},
                   remark(RemarkKind::short_rounds, work.block_threads))};
}

}  // namespace

// So many threads each do so little that they spend their time on what every thread has to do.
std::vector<Finding> short_threads(const Evidence& evidence) {
  if (!is_users_launch(evidence) || evidence.working_share <= most_working_share) return {};
  const auto now = pressure_of(evidence);
  if (!now) return {};
  const KernelFacts& kernel = evidence.facts;
  if (!kernel.threads_cooperate && kernel.has_global_index) return one_cell_each(evidence, *now);
  if (auto found = few_passes_each(evidence, *now); !found.empty() || !kernel.threads_cooperate) return found;
  return evidence.profile.launch.block.y > 1 && !makes_one_total(evidence) ? one_output_each(evidence, *now)
                                                                           : one_term_each(evidence, *now);
}

}  // namespace coalesce
