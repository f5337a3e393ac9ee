#include <algorithm>
#include <functional>
#include <map>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"

namespace coalesce {
namespace {

using LocalAccesses = std::vector<const Instruction*>;

// Of the kernel's global and local sectors together. A printf's arguments stay far below it.
constexpr double least_local_share = 0.1;

double sectors_of(const Instruction* instruction) {
  return static_cast<double>(instruction->traffic.value_or(Traffic{}).sectors);
}

// Whether it was seen at more than one place in the frame. The model knows only that it might be.
bool moves_about(const Instruction* instruction) {
  if (instruction->range) return instruction->range->bytes > instruction->width;
  return instruction->local_use == LocalUse::computed;
}

bool overlaps(const Instruction& first, const Instruction& second) {
  if (!first.range || !second.range) return true;
  return first.range->base < second.range->base + second.range->bytes &&
         second.range->base < first.range->base + first.range->bytes;
}

// The accesses by the fix that would remove them.
std::map<FixKind, LocalAccesses> by_remedy(const AccessProfile& profile) {
  LocalAccesses spills, copy, others;
  for (const Instruction& instruction : profile.instructions[MemorySpace::local]) {
    if (profile.engine == Engine::model && !instruction.local_use) continue;  // it may never run
    (instruction.local_use == LocalUse::spill ? spills
     : instruction.copied_parameter           ? copy
                                              : others)
        .push_back(&instruction);
  }
  const auto is_in_copy = [&](const Instruction* other) {
    return std::ranges::any_of(copy, [&](const Instruction* store) { return overlaps(*store, *other); });
  };
  const auto uses = std::ranges::stable_partition(others, std::not_fn(is_in_copy));
  // A __grid_constant__ parameter cannot be written.
  const bool is_written =
      std::ranges::any_of(uses, [](const Instruction* use) { return use->kind != AccessKind::load; });
  if (is_written) {
    others.insert(others.end(), copy.begin(), copy.end());
    copy.clear();
  } else {
    copy.insert(copy.end(), uses.begin(), uses.end());
    others.erase(uses.begin(), uses.end());
  }
  // An address that is computed, but always the same, is a pointer into a function that is not inlined.
  double indexed = 0, all = 0;
  for (const Instruction* other : others) {
    // An access of unknown cost may outweigh all the rest.
    const double weight = other->traffic ? std::max(sectors_of(other), 1.0) : 1e18;
    all += weight;
    if (other->local_use != LocalUse::fixed && moves_about(other)) indexed += weight;
  }
  const bool is_computed = std::ranges::any_of(
      others, [](const Instruction* other) { return other->local_use != LocalUse::fixed; });
  if (profile.engine == Engine::model && !is_computed) others.clear();  // such as a printf's arguments
  return {{FixKind::fewer_live_values, spills},
          {FixKind::grid_constant, copy},
          {indexed > 0.005 * all ? FixKind::constant_index : FixKind::keep_in_registers, others}};
}

// The one that the costliest lines name.
std::optional<Declaration> variable_of(const LocalAccesses& accesses, FixKind kind) {
  std::map<std::pair<SourceLocation, std::string>, std::pair<double, const Declaration*>> votes;
  for (const Instruction* access : accesses) {
    if (kind == FixKind::grid_constant
            ? !access->copied_parameter
            : kind == FixKind::constant_index && access->local_use == LocalUse::fixed)
      continue;
    for (const Declaration& named : access->declarations) {
      auto& [weight, declaration] = votes[{named.source, named.name}];
      weight += std::max(sectors_of(access), 1.0) / static_cast<double>(access->declarations.size());
      declaration = &named;
    }
  }
  if (votes.empty()) return std::nullopt;
  return *std::ranges::max_element(votes, {}, [](const auto& vote) {
            return vote.second.first;
          })->second.second;
}

// The `p.at` of `p.at[k]`, if the lines show one.
std::vector<std::string> indexed_member(const std::vector<Site>& sites, const std::string& variable) {
  for (const Site& site : sites) {
    const std::size_t start = variable.empty() ? std::string::npos : site.text.find(variable + '.');
    const std::size_t end = site.text.find_first_of("[ ,;)", start);
    if (end != std::string::npos && site.text[end] == '[') return {site.text.substr(start, end - start)};
  }
  return {};
}

Remark reason_for(const Evidence& evidence, const Fix& fix, const std::optional<std::uint32_t>& parameter) {
  const Launch& launch = evidence.profile.launch;
  const Remark subject = !fix.variable.empty() ? remark(RemarkKind::recorded, fix.variable)
                         : parameter           ? remark(RemarkKind::numbered_parameter, *parameter)
                                               : remark(RemarkKind::unnamed_local_variable);
  switch (fix.kind) {
    case FixKind::grid_constant: return remark(RemarkKind::parameter_is_copied, subject);
    case FixKind::constant_index: return remark(RemarkKind::indexed_at_run_time, subject);
    case FixKind::keep_in_registers: return remark(RemarkKind::address_is_taken, subject);
    default:
      return launch.resources ? remark(RemarkKind::registers_spill_at, launch.resources->registers)
                              : remark(RemarkKind::registers_spill);
  }
}

Finding local_finding(const Evidence& evidence, FixKind kind, const LocalAccesses& accesses) {
  const auto declaration = variable_of(accesses, kind);
  Fix fix = fix_of(kind, declaration);
  if (declaration && declaration->extents.size() == 1) fix.count = declaration->columns.value_or(0);
  if (kind == FixKind::fewer_live_values) {
    fix.block_x = static_cast<std::uint32_t>(evidence.profile.launch.block.volume());
    fix.count = evidence.profile.launch.resources.value_or(LaunchResources{}).registers;
  }
  const auto parameter = kind == FixKind::grid_constant ? accesses.front()->copied_parameter : std::nullopt;
  ReplayedLaunch launch = unchanged_launch(evidence, fix);
  std::vector<Part> parts;
  for (const Instruction* access : accesses) {
    parts.push_back({access, sectors_of(access), 0,
                     static_cast<double>(access->traffic.value_or(Traffic{}).bytes) / sector_bytes});
    (access->kind == AccessKind::load ? launch.other_after.local_load_sectors
                                      : launch.other_after.local_store_sectors) -= sectors_of(access);
  }
  Finding finding = finding_at(evidence, parts, reason_for(evidence, fix, parameter), fix);
  finding.parameter = parameter;
  if (parameter)
    std::ranges::stable_partition(finding.sites,
                                  [](const Site& site) { return site.kinds.front() == AccessKind::store; });
  if (kind == FixKind::constant_index)
    finding.advice.fix.fields = indexed_member(finding.sites, fix.variable);
  const auto& all = evidence.profile.instructions[MemorySpace::local];
  if (std::ranges::any_of(all, [](const Instruction& access) { return !access.why_unknown.empty(); })) {
    finding.advice.after = remark(RemarkKind::unknown_local_traffic);
    return finding;
  }
  const double before = launch.other_before.local_sectors();
  const double after = launch.other_after.local_sectors();
  const auto warps = static_cast<double>(std::max<std::uint64_t>(evidence.profile.counted_warps, 1));
  constexpr double bytes_a_lane = 1.0 * sector_bytes / warp_size;
  finding.advice.after =
      remark(RemarkKind::less_local_traffic, before * bytes_a_lane / warps, after * bytes_a_lane / warps);
  finding.advice.count = count_change(evidence, "local_sectors", before, after);
  if (const auto& count = finding.advice.count)
    finding.waste_bytes = (count->before - count->after) * sector_bytes;
  finding.advice.gain = predict_gain(launch);
  return finding;
}

}  // namespace

// Something lives on the stack that registers could hold.
std::vector<Finding> local_memory(const Evidence& evidence) {
  double all = other_demand_of(evidence.profile).local_sectors();
  for (const Instruction& instruction : evidence.profile.global()) all += sectors_of(&instruction);
  std::vector<Finding> findings;
  for (const auto& [kind, accesses] : by_remedy(evidence.profile)) {
    double sectors = 0;
    for (const Instruction* access : accesses) sectors += sectors_of(access);
    const bool is_unknown =
        std::ranges::any_of(accesses, [](const Instruction* access) { return !access->why_unknown.empty(); });
    if (!is_unknown && sectors <= least_local_share * all) continue;
    findings.emplace_back(local_finding(evidence, kind, accesses)).waste_share = sectors / std::max(all, 1.0);
  }
  return findings;
}

}  // namespace coalesce
