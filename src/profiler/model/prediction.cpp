#include "model/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/block_sample.hpp"
#include "model/evaluate/block_runner.hpp"

namespace coalesce::model {
namespace {

using ptx::Opcode;
using ptx::Special;

// "loaded data", "argument 2 (give --arg 2=VALUE)".
std::string in_words(const Origin& origin, const Arguments& arguments) {
  if (origin.has(Origin::loaded_data)) return "loaded data";
  if (origin.has(Origin::long_loop)) return "the result of a long loop";
  if (origin.has(Origin::unevaluated)) return "a value that the model does not compute";
  std::vector<std::string> places;
  for (const ArgumentPlace place : arguments.places_of(origin.arguments)) places.push_back(place.text());
  if (!places.empty()) {
    return fmt::format("argument{} {} (give --arg {}=VALUE{})", places.size() > 1 ? "s" : "",
                       fmt::join(places, ", "), places.front(), places.size() > 1 ? " and so on" : "");
  }
  return origin.has(Origin::grid_size) ? "the grid's size (give --grid)"
                                       : "a value that the model does not compute";
}

std::vector<SourceLocation> source_of(const LinkedAccess& access) {
  std::vector<SourceLocation> chain;
  const auto& locations = access.routine->function.locations;
  const auto& files = access.routine->module->files;
  constexpr std::size_t longest_chain = 256;
  for (auto at = access.instruction->location; at != ptx::no_index && chain.size() < longest_chain;
       at = locations[at].inlined_at) {
    const auto file = files.find(locations[at].file);
    if (file != files.end() && locations[at].line != 0) chain.push_back({file->second, locations[at].line});
  }
  return chain;
}

std::string why_unknown(const Site& site, const LinkedAccess& access, const Arguments& arguments) {
  const ptx::Instruction& instruction = *access.instruction;
  if (instruction.opcode == Opcode::bulk_copy) return "a bulk copy has no lanes";
  if (instruction.opcode == Opcode::opaque_access) {
    return fmt::format("ptxas chooses the addresses of {}",
                       instruction.name.substr(0, instruction.name.find('.')));
  }
  if (site.unknown_address) return "the address depends on " + in_words(*site.unknown_address, arguments);
  if (site.unknown_lanes)
    return "which lanes take part depends on " + in_words(*site.unknown_lanes, arguments);
  return access.lowering.why_unknown;
}

Instruction instruction_at(const Site& site, const LinkedAccess& access) {
  const ptx::Instruction& ptx = *access.instruction;
  const bool stores = ptx.opcode == Opcode::store || ptx.has(ptx::flag::writes_global);
  return {.kind = ptx.opcode == Opcode::atomic ? AccessKind::atomic
                  : stores                     ? AccessKind::store
                                               : AccessKind::load,
          .path = ptx.opcode == Opcode::async_copy  ? AccessPath::async_copy
                  : ptx.opcode == Opcode::bulk_copy ? AccessPath::bulk_copy
                                                    : AccessPath::plain,
          .width = site.piece.width,
          .source = source_of(access)};
}

// Whether weighing the instructions differently would change the efficiency of a kind of access.
bool mix_matters(const std::vector<Instruction>& instructions, AccessKind kind) {
  double lowest = 100, highest = 0;
  for (const Instruction& instruction : instructions) {
    if (instruction.kind != kind || !instruction.traffic) continue;
    const double efficiency = 100.0 * static_cast<double>(instruction.traffic->bytes) /
                              static_cast<double>(instruction.traffic->sectors * sector_bytes);
    lowest = std::min(lowest, efficiency);
    highest = std::max(highest, efficiency);
  }
  return highest - lowest > 0.25;
}

// Requests whose number is unknown leave the sectors unknown, and the efficiency too if it is a mixture.
void account_for_unknown_counts(const std::map<AccessKind, Origin>& unknown_counts,
                                const Arguments& arguments, AccessProfile& profile) {
  if (unknown_counts.empty()) return;
  profile.launch.grid.reset();
  Origin all;
  bool is_mixture = false;
  for (const auto& [kind, origin] : unknown_counts) {
    all |= origin;
    is_mixture = is_mixture || mix_matters(profile.global(), kind);
  }
  const std::string words = "how often some accesses run depends on " + in_words(all, arguments);
  if (!is_mixture) {
    profile.assumptions.push_back(words + "; the efficiency does not");
  } else if (profile.why_incomplete.empty()) {
    profile.why_incomplete = words;
  }
}

void add_instructions(Evaluation& evaluation, const GridEstimate& estimate, AccessProfile& profile) {
  std::map<AccessKind, Origin> unknown_counts;
  auto& sites = evaluation.tally.sites();
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (!sites[i].was_reached) continue;
    const LinkedAccess& access = evaluation.kernel.accesses[sites[i].access];
    Instruction instruction = instruction_at(sites[i], access);
    instruction.offset = i;
    instruction.why_unknown = why_unknown(sites[i], access, evaluation.arguments);
    if (instruction.why_unknown.empty()) {
      if (estimate.traffic[i].sectors == 0) continue;
      instruction.traffic = estimate.traffic[i];
      instruction.requests = std::move(sites[i].requests);
      std::ranges::sort(instruction.requests, {},
                        [](const WarpRequest& kept) { return std::pair(kept.warp, kept.occurrence); });
      if (sites[i].unknown_count) unknown_counts[instruction.kind] |= *sites[i].unknown_count;
    }
    profile.global().push_back(std::move(instruction));
  }
  account_for_unknown_counts(unknown_counts, evaluation.arguments, profile);
}

// Requests are there to explain waste.
void drop_needless_requests(AccessProfile& profile) {
  for (Instruction& instruction : profile.global()) {
    if (instruction.traffic && instruction.traffic->sectors == instruction.traffic->fewest_sectors) {
      instruction.requests = std::vector<WarpRequest>();
    }
  }
}

void add_assumptions(const Evaluation& evaluation, const GridToSample& grid, const GridEstimate& estimate,
                     AccessProfile& profile) {
  auto& assumptions = profile.assumptions;
  if (std::ranges::any_of(grid.is_read, std::identity{})) {
    if (!grid.extents) {
      assumptions.emplace_back("the grid is large, and its first blocks stand for it (give --grid)");
    } else if (estimate.evaluated_blocks < estimate.blocks) {
      assumptions.emplace_back("a sample of the blocks stands for the grid");
    }
  }
  if (!evaluation.arguments.pointers().empty()) {
    assumptions.emplace_back("pointer arguments are not null, and are aligned to 256 bytes");
  }
  if (!evaluation.global_variables.empty())
    assumptions.emplace_back("__device__ variables are aligned to 256 bytes");
  if (evaluation.skipped_huge_angles)
    assumptions.emplace_back("no angle is large enough for sin or cos to read their table");
  if (evaluation.passed_guard) assumptions.emplace_back("bounds checks against unknown arguments pass");
}

}  // namespace

void predict_accesses(const LinkedKernel& kernel, Arguments& arguments, const Effort& effort,
                      AccessProfile& profile) {
  Launch& launch = profile.launch;
  const GridToSample grid{
      launch.grid,
      {kernel.reads(Special::ctaid_x), kernel.reads(Special::ctaid_y), kernel.reads(Special::ctaid_z)},
      effort.is_frugal};
  while (true) {
    Evaluation evaluation{kernel,      launch.block,
                          launch.grid, effort.step_limit,
                          arguments,   Tally(kernel, effort.is_frugal ? 2 : 4)};
    const GridEstimate estimate = sample_grid(grid, BlockRunner(evaluation, effort.is_frugal));
    if (arguments.adopt_new_pointers()) continue;

    profile.counted_warps = estimate.blocks * launch.warps_per_block();
    profile.why_incomplete = evaluation.why_incomplete;
    if (evaluation.was_cut_off && profile.why_incomplete.empty()) {
      profile.why_incomplete = fmt::format(
          "a warp was cut off at the step limit of {} instructions (see --step-limit)", effort.step_limit);
    }
    add_assumptions(evaluation, grid, estimate, profile);
    add_instructions(evaluation, estimate, profile);
    if (effort.is_frugal) drop_needless_requests(profile);
    launch.pointers.insert(launch.pointers.end(), arguments.pointers().begin(), arguments.pointers().end());
    return;
  }
}

}  // namespace coalesce::model
