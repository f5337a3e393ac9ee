#include "model/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/evaluate/address_map.hpp"
#include "model/evaluate/block_runner.hpp"
#include "model/evaluate/block_sample.hpp"
#include "model/local_use.hpp"
#include "model/lowering.hpp"
#include "recording/collections.hpp"

namespace coalesce::model {
namespace {

using ptx::Opcode;
using ptx::Special;

// "loaded data", "argument 2 (give --arg 2=VALUE)".
std::string in_words(const Origin& origin, const Arguments& arguments) {
  if (origin.has(Origin::loaded_data)) return "loaded data";
  if (origin.has(Origin::long_loop)) return "the result of a long loop";
  const std::string uncomputed = "a value that the model does not compute";
  std::vector<std::string> places;
  for (const ArgumentPlace place : arguments.places_of(origin.arguments)) places.push_back(place.text());
  if (!places.empty()) {
    // A known argument may decide the matter alone.
    return fmt::format("argument{} {} (give --arg {}=VALUE{}){}", places.size() > 1 ? "s" : "",
                       fmt::join(places, ", "), places.front(), places.size() > 1 ? " and so on" : "",
                       origin.has(Origin::unevaluated) ? " and on " + uncomputed : "");
  }
  return origin.has(Origin::grid_size) && !origin.has(Origin::unevaluated) ? "the grid's size (give --grid)"
                                                                           : uncomputed;
}

std::vector<SourceLocation> source_of(const ptx::Routine& routine, std::uint32_t location) {
  std::vector<SourceLocation> chain;
  const auto& locations = routine.function.locations;
  const auto& files = routine.module->files;
  constexpr std::size_t longest_chain = 256;
  for (auto at = location; at < locations.size() && chain.size() < longest_chain;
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
  if (site.form.space == MemorySpace::shared && instruction.opcode == Opcode::atomic)
    return "ptxas may turn an atomic on shared memory into a loop";
  if (site.form.space == MemorySpace::shared && instruction.opcode == Opcode::async_copy)
    return "an asynchronous copy writes shared memory as its sectors arrive";
  if (site.unknown_address) return "the address depends on " + in_words(*site.unknown_address, arguments);
  if (site.unknown_lanes)
    return "which lanes take part depends on " + in_words(*site.unknown_lanes, arguments);
  return access.lowering.why_unknown;
}

// ptxas has one lane act for a warp that it can prove to add integers at one address.
bool may_be_aggregated(const ptx::Instruction& instruction, const Traffic& traffic, unsigned width) {
  return instruction.opcode == Opcode::atomic && !instruction.type.is_float() &&
         traffic.bytes == traffic.requests * width;
}

// Nothing if no warp of the estimate runs it.
std::optional<Instruction> instruction_at(Evaluation& evaluation, const GridEstimate& estimate,
                                          std::size_t index) {
  Site& site = evaluation.tally.sites()[index];
  if (!site.was_reached) return std::nullopt;
  const LinkedAccess& access = evaluation.kernel.accesses[site.access];
  Instruction instruction{.offset = index,
                          .kind = site.form.kind,
                          .path = site.form.path,
                          .width = site.form.width,
                          .why_unknown = why_unknown(site, access, evaluation.arguments),
                          .source = source_of(*access.routine, access.instruction->location)};
  if (!instruction.why_unknown.empty()) return instruction;
  Traffic& traffic = instruction.traffic.emplace(estimate.traffic[index]);
  if (traffic.sectors + traffic.wavefronts == 0) return std::nullopt;
  if (may_be_aggregated(*access.instruction, traffic, instruction.width))
    traffic.atomic_lanes = traffic.requests;
  instruction.requests = std::move(site.requests);
  std::ranges::sort(instruction.requests, {},
                    [](const WarpRequest& kept) { return std::pair(kept.warp, kept.occurrence); });
  return instruction;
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

void add_global_instructions(Evaluation& evaluation, const GridEstimate& estimate, AccessProfile& profile) {
  std::map<AccessKind, Origin> unknown_counts;
  const auto& sites = evaluation.tally.sites();
  for (std::size_t i = 0; i < sites.size(); ++i) {
    auto instruction = instruction_at(evaluation, estimate, i);
    if (!instruction) continue;
    if (instruction->traffic && sites[i].unknown_count)
      unknown_counts[instruction->kind] |= *sites[i].unknown_count;
    profile.global().push_back(std::move(*instruction));
  }
  account_for_unknown_counts(unknown_counts, evaluation.arguments, profile);
}

void add_variables(const Evaluation& evaluation, Launch& launch) {
  for (const LinkedRoutine& linked : evaluation.kernel.routines) {
    for (const ptx::Variable& variable : linked.routine->function.variables) {
      const auto placed = evaluation.global_variables.find(variable.name);
      if (placed == evaluation.global_variables.end() || variable.name.starts_with("__")) continue;
      if (std::ranges::count(launch.variables, placed->second, &ModuleVariable::address) == 0)
        launch.variables.push_back({std::string(variable.name), placed->second, variable.bytes});
    }
  }
}

std::optional<Allocation> shared_array_of(const Evaluation& evaluation, const Instruction& instruction) {
  if (instruction.requests.empty()) return std::nullopt;
  const std::uint64_t address =
      first_address(instruction.requests.front()) + address_map::shared_array_bytes / 2;
  for (const auto& [name, array] : evaluation.shared_arrays) {
    if (address - array.base < address_map::shared_array_bytes) return array;
  }
  return std::nullopt;
}

// Whether its conflicts would go if ptxas had made it as wide as its lanes' alignment allows.
bool merging_may_remove_conflicts(const Instruction& instruction) {
  if (!instruction.traffic || instruction.traffic->wavefronts == instruction.traffic->ideal_wavefronts)
    return false;
  return std::ranges::all_of(instruction.requests, [&](WarpRequest request) {
    std::uint64_t differing_bits = common::portable_widest_access;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      if (request.is_active(lane)) differing_bits |= request.addresses[lane] ^ first_address(request);
    }
    const unsigned width = std::max(instruction.width, 1U << std::countr_zero(differing_bits));
    for (std::uint64_t& address : request.addresses) address -= address % width;
    const Traffic merged =
        traffic_of(request, {MemorySpace::shared, instruction.kind, instruction.path, width});
    return merged.wavefronts == merged.ideal_wavefronts;
  });
}

void count_as_written(Instruction& instruction, AccessProfile& profile) {
  add_unique(
      profile.assumptions,
      "shared accesses that ptxas merged are counted one by one, but for conflicts that merging may remove");
  if (merging_may_remove_conflicts(instruction))
    instruction.traffic->wavefronts = instruction.traffic->ideal_wavefronts;
}

// What is unknown here stays with its instruction, and leaves the global figures alone.
void add_other_instructions(Evaluation& evaluation, const GridEstimate& estimate, AccessProfile& profile) {
  const LinkedKernel& kernel = evaluation.kernel;
  auto& instructions = profile.instructions[kernel.space()];
  const bool has_angle_table = kernel.any_variable(
      [](const ptx::Variable& variable) { return variable.name.starts_with(angle_table_prefix); });
  const auto& sites = evaluation.tally.sites();
  for (std::size_t i = 0; i < sites.size(); ++i) {
    auto instruction = instruction_at(evaluation, estimate, i);
    if (!instruction) continue;
    const Site& site = sites[i];
    if (instruction->traffic && site.unknown_count)
      instruction->why_unknown =
          "how often it runs depends on " + in_words(*site.unknown_count, evaluation.arguments);
    if (kernel.space() == MemorySpace::shared) {
      instruction->allocation = shared_array_of(evaluation, *instruction);
      if (kernel.accesses[site.access].lowering.may_be_merged) count_as_written(*instruction, profile);
    } else if (site.surely_runs || (site.runs_in_whole_warps && !has_angle_table)) {
      add_local_use(kernel.accesses[site.access], *instruction);
      if (instruction->copied_parameter) instruction->source = source_of(*kernel.routines.front().routine, 0);
    }
    instructions.push_back(std::move(*instruction));
  }
  if (!evaluation.why_incomplete.empty())
    instructions.push_back({.offset = sites.size(), .why_unknown = evaluation.why_incomplete});
  if (kernel.space() == MemorySpace::local && (kernel.has_spills || kernel.has_unexplained_accesses)) {
    instructions.push_back({.offset = sites.size() + 1,
                            .kind = AccessKind::store,
                            .why_unknown = kernel.has_spills
                                               ? "ptxas spills registers, which the PTX does not show"
                                               : changed_by_ptxas,
                            .source = source_of(*kernel.routines.front().routine, 0),
                            .local_use = kernel.has_spills ? std::optional(LocalUse::spill) : std::nullopt});
  }
}

// Requests are there to explain waste.
void drop_needless_requests(std::vector<Instruction>& instructions) {
  // The fix for a bank conflict must suit all of the accesses to the array.
  if (std::ranges::any_of(instructions, [](const Instruction& instruction) {
        return instruction.traffic && instruction.traffic->wavefronts > instruction.traffic->ideal_wavefronts;
      }))
    return;
  for (Instruction& instruction : instructions) {
    if (instruction.traffic && instruction.traffic->sectors == instruction.traffic->fewest_sectors &&
        instruction.kind != AccessKind::atomic) {
      instruction.requests = std::vector<WarpRequest>();
    }
  }
}

void add_assumptions(const Evaluation& evaluation, const GridToSample& grid, const GridEstimate& estimate,
                     AccessProfile& profile) {
  const auto assume = [&](const char* words) { add_unique(profile.assumptions, words); };
  if (std::ranges::any_of(grid.is_read, std::identity{})) {
    if (!grid.extents) {
      assume("the grid is large, and its first blocks stand for it (give --grid)");
    } else if (estimate.evaluated_blocks < estimate.blocks) {
      assume("a sample of the blocks stands for the grid");
    }
  }
  if (!evaluation.arguments.pointers().empty()) {
    assume("pointer arguments are not null, and are aligned to 256 bytes");
  }
  if (!evaluation.global_variables.empty()) assume("__device__ variables are aligned to 256 bytes");
  if (evaluation.skipped_huge_angles) assume("no angle is large enough for sin or cos to read their table");
  if (evaluation.passed_guard) assume("bounds checks against unknown arguments pass");
}

}  // namespace

void predict_accesses(const LinkedKernel& kernel, Arguments& arguments, const Effort& effort,
                      AccessProfile& profile) {
  Launch& launch = profile.launch;
  const GridToSample grid{
      launch.grid,
      {kernel.reads(Special::ctaid_x), kernel.reads(Special::ctaid_y), kernel.reads(Special::ctaid_z)},
      effort.is_frugal,
      profile.counted_warps / launch.warps_per_block()};
  while (true) {
    Evaluation evaluation{kernel,      launch.block,
                          launch.grid, effort.step_limit,
                          arguments,   Tally(kernel, effort.is_frugal ? 2 : 4)};
    evaluation.has_generic_pointers = kernel.any_instruction([&](const ptx::Instruction& instruction) {
      return instruction.opcode == Opcode::cvta && instruction.space == ptx::space_of(kernel.space()) &&
             !instruction.has(ptx::flag::to);
    });
    const GridEstimate estimate = sample_grid(grid, BlockRunner(evaluation, effort.is_frugal));
    if (arguments.adopt_new_pointers()) continue;

    if (evaluation.was_cut_off && evaluation.why_incomplete.empty()) {
      evaluation.why_incomplete = fmt::format(
          "a warp was cut off at the step limit of {} instructions (see --step-limit)", effort.step_limit);
    }
    add_assumptions(evaluation, grid, estimate, profile);
    if (kernel.space() == MemorySpace::global) {
      profile.counted_warps = estimate.blocks * launch.warps_per_block();
      profile.why_incomplete = evaluation.why_incomplete;
      add_global_instructions(evaluation, estimate, profile);
      add_variables(evaluation, launch);
    } else {
      add_other_instructions(evaluation, estimate, profile);
    }
    if (effort.is_frugal) drop_needless_requests(profile.instructions[kernel.space()]);
    return;
  }
}

}  // namespace coalesce::model
