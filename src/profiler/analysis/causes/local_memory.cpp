#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

using LocalAccesses = std::vector<const Instruction*>;

enum class WhyLocal { indexed, chosen, passed_to_call, copied_parameter, spilled };

// Of the kernel's global and local sectors together. A printf's arguments stay far below it.
constexpr double least_local_share = 0.1;

double sectors_of(const Instruction* instruction) {
  return static_cast<double>(instruction->traffic.value_or(Traffic{}).sectors);
}

// The collector lists the saves around virtual calls from the machine code, and does not count them.
bool is_uncounted_save(const AccessProfile& profile, const Instruction& access) {
  return profile.engine != Engine::model && !access.traffic && access.local_use == LocalUse::fixed;
}

// To rank lines, and never to be printed: an uncounted save runs about as often as the nearest global access.
double weight_of(const AccessProfile& profile, const Instruction* access) {
  if (!is_uncounted_save(profile, *access) || profile.global().empty()) return sectors_of(access);
  const auto distance = [&](const Instruction& global) {
    return std::max(global.offset, access->offset) - std::min(global.offset, access->offset);
  };
  constexpr std::uint64_t farthest = 1024;  // bytes of code; beyond that, the function may never have run
  const auto nearest = std::ranges::min_element(profile.global(), {}, distance);
  if (distance(*nearest) > farthest) return 0;
  return static_cast<double>(nearest->traffic.value_or(Traffic{}).requests * access->width);
}

// Without hardware counts, fewer spills than this share of the instructions are taken to be harmless.
constexpr double least_spill_share = 0.02;

// An array beyond this is too long to choose among its elements.
constexpr std::uint64_t most_selected_bytes = 128;

// From the lowest byte of the frame that they touch to the highest; 0 if unknown.
std::uint64_t stretch_of(const LocalAccesses& accesses) {
  std::uint64_t low = UINT64_MAX, high = 0;
  for (const Instruction* access : accesses) {
    if (!access->range) continue;
    low = std::min(low, access->range->base);
    high = std::max(high, access->range->base + access->range->bytes);
  }
  return high - std::min(low, high);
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

std::map<WhyLocal, LocalAccesses> by_reason(const AccessProfile& profile) {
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
  constexpr double least_indexed_share = 0.005;
  constexpr double unknown_weight = 1e18;  // an access of unknown cost may outweigh all the rest
  double indexed = 0, all = 0;
  for (const Instruction* other : others) {
    const double weight = other->traffic ? std::max(sectors_of(other), 1.0) : unknown_weight;
    all += weight;
    if (other->local_use != LocalUse::fixed && moves_about(other)) indexed += weight;
  }
  const bool is_computed = std::ranges::any_of(
      others, [](const Instruction* other) { return other->local_use != LocalUse::fixed; });
  if (profile.engine == Engine::model && !is_computed) others.clear();  // such as a printf's arguments
  return {{WhyLocal::spilled, spills},
          {WhyLocal::copied_parameter, copy},
          {indexed > least_indexed_share * all ? WhyLocal::indexed : WhyLocal::passed_to_call, others}};
}

// Those that the costliest lines name come first.
std::vector<Declaration> variables_of(const LocalAccesses& accesses, WhyLocal why) {
  std::vector<Declaration> variables;
  std::map<std::string, double> votes;
  for (const Instruction* access : accesses) {
    if (why == WhyLocal::copied_parameter && !access->copied_parameter) continue;
    if (why == WhyLocal::indexed && access->local_use == LocalUse::fixed) continue;
    for (const Declaration& named : access->declarations) {
      if (!votes.contains(named.name)) variables.push_back(named);
      votes[named.name] +=
          std::max(sectors_of(access), 1.0) / static_cast<double>(access->declarations.size());
    }
  }
  std::ranges::stable_sort(variables, std::greater(),
                           [&](const Declaration& each) { return votes[each.name]; });
  return variables;
}

// The arrays among which a line such as `row = flag ? a : b` picks. None unless there are several.
std::vector<std::string> arrays_chosen_among(const SourceLines& source, const LocalAccesses& accesses) {
  std::set<SourceLocation> frames;
  for (const Instruction* access : accesses) {
    if (access->local_use != LocalUse::fixed) frames.insert(access->source.begin(), access->source.end());
  }
  std::vector<FunctionText> functions;
  functions.reserve(frames.size());
  for (const SourceLocation& frame : frames) functions.emplace_back(source, frame);
  std::vector<std::string> arrays;
  for (const Declaration& variable : variables_of(accesses, WhyLocal::chosen)) {
    const auto picks_it = [&](WordSpan words) {
      const auto name = std::ranges::find(words, variable.name);
      return name != words.begin() && words.end() - name > 1 && is_among(name[-1], {"?", ":", "="}) &&
             is_among(name[1], {":", ";", ")", ","});
    };
    if (std::ranges::any_of(functions, [&](const FunctionText& each) { return each.any_line(picks_it); }))
      arrays.push_back(variable.name);
  }
  if (arrays.size() < 2) arrays.clear();
  return arrays;
}

Fix local_fix(const Launch& launch, WhyLocal why, const LocalAccesses& accesses) {
  const std::vector<Declaration> variables = variables_of(accesses, why);
  const common::OnVariable variable =
      on_variable(variables.empty() ? std::nullopt : std::optional(variables.front()));
  switch (why) {
    case WhyLocal::indexed: break;
    case WhyLocal::chosen: return common::SelectValues{variable};
    case WhyLocal::passed_to_call: return common::KeepInRegisters{variable};
    case WhyLocal::copied_parameter: return common::GridConstant{variable};
    case WhyLocal::spilled:
      return common::FewerLiveValues{
          {}, launch.block.volume(), launch.resources.value_or(LaunchResources{}).registers};
  }
  std::uint64_t bytes = stretch_of(accesses);
  if (bytes == 0 && !variables.empty())
    bytes = variables.front().columns.value_or(0) * accesses.front()->width;
  if (bytes > most_selected_bytes) return common::SmallerFrame{variable, bytes};
  const std::uint32_t narrowest = std::ranges::min(accesses, {}, &Instruction::width)->width;
  return common::ConstantIndex{variable, bytes / std::max(narrowest, 1U)};
}

Remark reason_for(const Launch& launch, WhyLocal why, const Finding& finding) {
  const std::string variable = common::variable_in(finding.advice.fix);
  const std::size_t arrays = finding.advice.places.arrays.size();
  const Remark subject = arrays > 1          ? remark(RemarkKind::one_of_several, variable, arrays - 1)
                         : !variable.empty() ? remark(RemarkKind::recorded, variable)
                         : finding.parameter ? remark(RemarkKind::numbered_parameter, *finding.parameter)
                                             : remark(RemarkKind::unnamed_local_variable);
  switch (why) {
    case WhyLocal::indexed: return remark(RemarkKind::indexed_at_run_time, subject);
    case WhyLocal::chosen: return remark(RemarkKind::chosen_at_run_time, finding.advice.places.arrays);
    case WhyLocal::passed_to_call:
      return variable.empty() ? remark(RemarkKind::calls_use_stack)
                              : remark(RemarkKind::address_is_taken, subject);
    case WhyLocal::copied_parameter: return remark(RemarkKind::parameter_is_copied, subject);
    case WhyLocal::spilled: break;
  }
  return launch.resources ? remark(RemarkKind::registers_spill_at, launch.resources->registers)
                          : remark(RemarkKind::registers_spill);
}

// In registers, an access at a run-time index becomes a comparison and a selection for each element.
double instructions_to_select(const LocalAccesses& accesses, std::uint64_t elements) {
  std::uint64_t requests = 0;
  for (const Instruction* access : accesses) {
    if (access->traffic && access->local_use != LocalUse::fixed) requests += access->traffic->requests;
  }
  constexpr double turns_an_element = 3;  // as these are issued at half the rate of other instructions
  return turns_an_element * static_cast<double>(requests * elements);
}

// What would come of the fix, if it removes `sectors`.
void add_effect(const Evidence& evidence, const LocalAccesses& accesses, double sectors, Finding& finding) {
  ReplayedLaunch launch{evidence, behaviour_of(finding.advice.fix)};
  double counted = 0;
  for (const Instruction* access : accesses) {
    counted += sectors_of(access);
    (access->kind == AccessKind::load ? launch.other_after.local_load_sectors
                                      : launch.other_after.local_store_sectors) -= sectors_of(access);
  }
  if (const auto* selects = std::get_if<common::ConstantIndex>(&finding.advice.fix))
    launch.added_instructions = instructions_to_select(accesses, selects->length);
  // A choice between two values takes an instruction for each of their words.
  if (std::holds_alternative<common::SelectValues>(finding.advice.fix))
    launch.added_instructions = instructions_to_select(accesses, accesses.front()->width / 4);
  launch.other_after.local_load_sectors -= (sectors - counted) / 2;
  launch.other_after.local_store_sectors -= (sectors - counted) / 2;
  finding.advice.gain = predict_gain(launch);
  const double warps = warps_counted_in(evidence.profile);
  const double bytes_a_thread = sectors * sector_bytes / (warp_size * warps);
  finding.advice.after =
      remark(counted < sectors ? RemarkKind::less_estimated_traffic : RemarkKind::less_local_traffic,
             bytes_a_thread);
  if (counted < sectors) return;
  finding.advice.count = count_change(evidence, "local_sectors", sectors, 0);
  if (const auto& count = finding.advice.count) finding.waste_bytes = count->before * sector_bytes;
}

// A function that is not inlined keeps its caller's registers on the stack, at lines that name no variable.
bool mostly_saves_registers(const AccessProfile& profile, const LocalAccesses& accesses) {
  if (is_uncounted_save(profile, *accesses.front())) return true;
  double saves_less_others = 0;
  for (const Instruction* access : accesses) {
    const bool saves = access->local_use == LocalUse::fixed && access->declarations.empty();
    saves_less_others += saves ? sectors_of(access) : -sectors_of(access);
  }
  return saves_less_others > 0 &&
         std::ranges::count(accesses, LocalUse::computed, &Instruction::local_use) > 0;
}

// The loops whose counters index the frame. None if the data mostly does, as in a stack, which no unrolling
// mends.
std::vector<NamedLine> loops_that_index(const Evidence& evidence, const LocalAccesses& accesses) {
  std::vector<NamedLine> loops;
  std::set<const Instruction*> counted;
  for (const BusyLoop& loop : evidence.loops) {
    for (const auto& [access, space, requests] : loop.accesses) {
      if (space != MemorySpace::local || access->local_use == LocalUse::fixed || !moves_about(access))
        continue;
      const FunctionText function(evidence.recording.source_lines, access->source.front());
      if (!has_word(function.last_line(), loop.counter.name) || has_word(loop.header, "[")) continue;
      add_unique(loops, loop.counter);
      counted.insert(access);
    }
  }
  double by_counter_less_others = 0;
  for (const Instruction* access : accesses) {
    if (access->local_use != LocalUse::fixed && moves_about(access))
      by_counter_less_others += counted.contains(access) ? sectors_of(access) : -sectors_of(access);
  }
  return by_counter_less_others > 0 ? loops : std::vector<NamedLine>();
}

Finding local_finding(const Evidence& evidence, WhyLocal why, const LocalAccesses& accesses) {
  const bool is_computed = why == WhyLocal::indexed || why == WhyLocal::passed_to_call;
  const auto chosen = is_computed ? arrays_chosen_among(evidence.recording.source_lines, accesses)
                                  : std::vector<std::string>();
  if (!chosen.empty()) why = WhyLocal::chosen;
  std::vector<Part> parts;
  for (const Instruction* access : accesses) {
    parts.push_back({access, std::max(weight_of(evidence.profile, access), 1.0), 0,
                     static_cast<double>(access->traffic.value_or(Traffic{}).bytes) / sector_bytes});
  }
  Finding finding = finding_at(evidence, parts, {}, local_fix(evidence.profile.launch, why, accesses));
  Fix& fix = finding.advice.fix;
  if (why == WhyLocal::copied_parameter) finding.parameter = accesses.front()->copied_parameter;
  if (finding.parameter)
    std::ranges::stable_partition(finding.sites,
                                  [](const Site& site) { return site.kinds.front() == AccessKind::store; });
  if (std::holds_alternative<common::SmallerFrame>(fix)) {
    // The whole frame has to shrink, so arrays at constant indices count too.
    for (const Declaration& variable : variables_of(accesses, WhyLocal::passed_to_call))
      finding.advice.places.arrays.push_back(variable.name);
    finding.advice.places.loops = loops_that_index(evidence, accesses);
    finding.advice.places.is_stack = finding.advice.places.loops.empty() && !evidence.is_predicted() &&
                                     std::ranges::any_of(accesses, [](const Instruction* access) {
                                       return access->kind == AccessKind::store &&
                                              access->local_use != LocalUse::fixed && moves_about(access);
                                     });
  }
  if (!chosen.empty()) finding.advice.places.arrays = chosen;
  finding.seen = reason_for(evidence.profile.launch, why, finding);
  auto* call = std::get_if<common::KeepInRegisters>(&fix);
  if (call != nullptr && mostly_saves_registers(evidence.profile, accesses)) {
    finding.seen = remark(RemarkKind::calls_save_registers,
                          call->variable.empty() ? Remark{} : remark(RemarkKind::and_reach, call->variable));
    call->definition = {};
  }
  finding.advice.after = remark(RemarkKind::unknown_local_traffic);
  finding.advice.gain.why = remark(RemarkKind::traffic_not_counted);
  return finding;
}

// None if they are not known.
std::optional<double> sectors_of(const AccessProfile& profile, WhyLocal why, const LocalAccesses& accesses) {
  double sectors = 0;
  for (const Instruction* access : accesses) {
    if (!access->why_unknown.empty())
      return why == WhyLocal::spilled ? estimated_spill_sectors(profile) : std::nullopt;
    sectors += sectors_of(access);
  }
  return sectors;
}

// Of accesses whose sectors are not known, beside `counted` others.
bool seems_slight(const AccessProfile& profile, const LocalAccesses& accesses, double counted) {
  if (profile.engine == Engine::model) return false;
  if (accesses.front()->local_use == LocalUse::spill) return spill_share_of(profile) < least_spill_share;
  double weight = 0;
  for (const Instruction* access : accesses) weight += weight_of(profile, access);
  return weight <= least_local_share * (counted + weight);
}

}  // namespace

// Something lives on the stack that registers could hold.
std::vector<Finding> local_memory(const Evidence& evidence) {
  double all = other_demand_of(evidence.profile).local_sectors();
  for (const Instruction& instruction : evidence.profile.global()) all += sectors_of(&instruction);
  std::vector<Finding> findings;
  for (const auto& [why, accesses] : by_reason(evidence.profile)) {
    const auto sectors = sectors_of(evidence.profile, why, accesses);
    if (sectors ? *sectors <= least_local_share * all : seems_slight(evidence.profile, accesses, all))
      continue;
    Finding& finding = findings.emplace_back(local_finding(evidence, why, accesses));
    finding.waste_share = sectors.value_or(0) / std::max(all, 1.0);
    if (sectors) add_effect(evidence, accesses, *sectors, finding);
  }
  return findings;
}

}  // namespace coalesce
