#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/results/space_figures.hpp"
#include "analysis/results/user_line.hpp"
#include "analysis/source/kernel_lines.hpp"

namespace coalesce {
namespace {

// A reduction has its own cost, so it has to remove most of the updates.
constexpr double least_reduction = 4;
constexpr double most_private_bytes = 48 << 10;  // that a block can declare in shared memory
constexpr double blocks_a_multiprocessor = 4;
constexpr double turns_at_random_places = 3;  // of a request to shared memory

double updates_of(const Instruction& atomic) { return static_cast<double>(atomic.traffic->atomic_lanes); }

// One for each distinct address of each request.
double combined_updates_of(const Instruction& atomic) {
  return static_cast<double>(atomic.traffic->bytes) / atomic.width;
}

std::vector<const Instruction*> atomics_in(const AccessProfile& profile, MemorySpace space) {
  std::vector<const Instruction*> atomics;
  for (const Instruction& instruction : profile.instructions[space]) {
    if (instruction.traffic && instruction.traffic->atomic_lanes > 0 && instruction.traffic->bytes > 0 &&
        instruction.width > 0)
      atomics.push_back(&instruction);
  }
  return atomics;
}

common::OnAtomics on_atomics(const Evidence& evidence, const std::vector<Part>& parts) {
  const SourceLines& source = evidence.recording.source_lines;
  const auto is_no_sum = [&](const Part& part) {
    const auto line = source.find(user_line(part.instruction->source).value_or(SourceLocation{}));
    return line != source.end() && names_other_atomic(line->second);
  };
  return {.is_sum = std::ranges::none_of(parts, is_no_sum)};
}

// The line itself, or a function of the user's that it calls, may retry atomicCAS.
std::optional<SourceLocation> swap_loop_behind(const Evidence& evidence, const Site& site) {
  const auto is_other_atomic = [](std::string_view word) {
    return word.starts_with("atomic") && word != "atomicCAS";
  };
  if (std::ranges::any_of(words_in(site.text), is_other_atomic)) return std::nullopt;
  for (const KernelLine& line : lines_of_kernel(evidence.recording.source_lines, evidence.profile)) {
    if (line.is_in_loop && has_word(line.words, "atomicCAS")) return line.source;
  }
  return std::nullopt;
}

Finding contention(const Evidence& evidence, const std::vector<Part>& parts, const Remark& seen,
                   const Fix& fix, ReplayedLaunch& launch) {
  Finding finding = finding_at(evidence, parts, seen, fix);
  finding.advice.places.swap_loop = swap_loop_behind(evidence, finding.sites.front());
  launch.fix = behaviour_of(fix);
  double before = 0, after = 0;
  for (const Part& part : parts) {
    before += part.cost;
    after += part.cost_after;
  }
  const double warps = warps_counted_in(evidence.profile);
  finding.waste_share = 1 - after / before;
  finding.advice.after = remark(RemarkKind::fewer_updates, before / warps, after / warps);
  finding.advice.count = count_change(evidence, "atomic_updates", before, after);
  finding.advice.gain = predict_gain(launch);
  return finding;
}

std::optional<Finding> within_warps(const Evidence& evidence, MemorySpace space) {
  std::vector<Part> parts;
  double all = 0, lanes = 0, addresses = 0;
  for (const Instruction* atomic : atomics_in(evidence.profile, space)) {
    all += updates_of(*atomic);
    if (updates_of(*atomic) < least_reduction * combined_updates_of(*atomic)) continue;
    parts.push_back(
        {atomic, updates_of(*atomic), combined_updates_of(*atomic), combined_updates_of(*atomic)});
    lanes += parts.back().cost;
    addresses += parts.back().cost_after;
  }
  if (parts.empty() || lanes < all / least_reduction) return std::nullopt;
  ReplayedLaunch launch{evidence};
  if (space == MemorySpace::global) launch.other_after.atomic_updates -= lanes - addresses;
  const bool retries =
      space == MemorySpace::shared && is_retried(evidence.profile, *parts.front().instruction);
  double removed = 0, counted = 0;
  for (const Instruction& instruction : evidence.profile.instructions[MemorySpace::shared])
    counted += static_cast<double>(instruction.traffic.value_or(Traffic{}).wavefronts);
  for (const Part& part : parts)
    removed += static_cast<double>(part.instruction->traffic->wavefronts) * (1 - part.cost_after / part.cost);
  if (removed > 0) launch.other_after.wavefronts *= 1 - removed / counted;
  Finding finding = contention(evidence, parts,
                               remark(RemarkKind::lanes_share_addresses, lanes / addresses,
                                      space_names.at(static_cast<std::size_t>(space))),
                               common::ReduceInWarp{on_atomics(evidence, parts)}, launch);
  if (retries) {
    finding.seen = remark(RemarkKind::lanes_retry);
    finding.advice.after = remark(RemarkKind::fewer_retries);
    finding.advice.count.reset();
  }
  // The end of a long kernel often adds its results up like this, at no cost to speak of.
  const Gain& gain = finding.advice.gain;
  return !gain.speed_up || gain.verdict == Gain::Verdict::faster ? std::optional(finding) : std::nullopt;
}

// A copy has to hold the places between those that were updated too.
double bytes_spanned(const std::vector<const Instruction*>& atomics) {
  std::map<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>> by_allocation;
  for (const Instruction* atomic : atomics) {
    if (!atomic->range || !atomic->allocation) continue;
    auto& [low, high] = by_allocation.try_emplace(atomic->allocation->base, UINT64_MAX, 0).first->second;
    low = std::min(low, atomic->range->base);
    high = std::max(high, atomic->range->base + atomic->range->bytes);
  }
  double bytes = 0;
  for (const auto& [base, ends] : by_allocation) bytes += static_cast<double>(ends.second - ends.first);
  return bytes;
}

bool is_sure(const Gain& gain) { return gain.verdict == Gain::Verdict::faster && !gain.range; }

// The model takes all addresses to be updated equally often, and a few hot ones take far longer. If a full
// GPU is counted doing little else, the time is theirs.
std::optional<Gain> gain_from_idle_units(const Evidence& evidence) {
  constexpr double fewest_warps = 16, least_atomic_share = 0.1, margin = 4, most_speed_up = 8;
  const auto now = pressure_of(evidence);
  if (!now || !now->measured.instructions) return std::nullopt;
  const common::GpuTraits& gpu = now->measured.gpu;
  if (resident_warps(gpu, now->work) < fewest_warps * gpu.multiprocessors ||
      now->work.atomics.requests < least_atomic_share * now->work.requests())
    return std::nullopt;
  Limits others = now->limits;
  others[Limit::atomics] = others[Limit::l2] = 0;
  Gain gain = now->gain_at(std::max(margin * others.combined(), now->busy_seconds / most_speed_up));
  if (!is_sure(gain)) return std::nullopt;
  gain.range = {gain.speed_up.value_or(1), now->gain_at(others.combined()).speed_up.value_or(1)};
  return gain;
}

// Only a call that is a statement by itself is sure to drop its result. For any other, as in
// `slot = atomicAdd(count, 1)` or a lock, a block's copy would give other results.
bool result_is_used(const SourceLines& source, const Instruction& atomic) {
  const SourceLocation place = user_line(atomic.source).value_or(SourceLocation{});
  const auto words_at = [&](std::uint32_t number) {
    const auto line = source.find({place.file, number});
    return line != source.end() ? words_in(line->second) : Words();
  };
  Words words = words_at(place.line - 1);
  if (!words.empty() && words.front() == "#") words.clear();
  const auto start = std::ssize(words);
  std::ranges::copy(words_at(place.line), std::back_inserter(words));
  const auto names_atomic = [](std::string_view word) {
    return word.find("atomic") != std::string_view::npos || word.find("Atomic") != std::string_view::npos;
  };
  const auto call = std::find_if(words.begin() + start, words.end(), names_atomic);
  // Any other function can do anything with the result, but a loop of atomicCAS only makes an atomic of its
  // own.
  if (call == words.end()) return std::ssize(words) > start;
  if (call == words.begin() || *call == "atomicCAS") return false;
  if (is_among(call[-1], {";", "{", "}", "else"})) return false;
  for (auto head = words.begin(); head + 1 < call; ++head) {
    if (is_among(*head, {"if", "for", "while"}) &&
        std::cmp_equal(closing(words, head + 1 - words.begin()) + 1, call - words.begin()))
      return false;
  }
  return true;
}

// A few blocks, each with a copy of the addresses in shared memory, update each address once.
std::optional<Finding> between_warps(const Evidence& evidence) {
  const AccessProfile& profile = evidence.profile;
  const auto atomics = atomics_in(profile, MemorySpace::global);
  const auto scale = scale_to_launch(profile);
  OtherDemand now = other_demand_of(profile);
  // A sample that was stopped has no count of the addresses.
  if (!profile.footprint && !atomics.empty())
    now.atomic_addresses = bytes_spanned(atomics) / atomics.front()->width;
  const bool knows_launch = scale && profile.launch.device < evidence.recording.devices.size();
  if (atomics.empty() || !knows_launch || now.atomic_addresses == 0 ||
      std::ranges::any_of(atomics, [&](const Instruction* atomic) {
        return result_is_used(evidence.recording.source_lines, *atomic);
      }))
    return std::nullopt;
  const double copies_that_fit = std::floor(
      most_private_bytes / std::max(now.atomic_addresses * atomics.front()->width, bytes_spanned(atomics)));
  if (copies_that_fit < 1) return std::nullopt;
  const double multiprocessors = evidence.recording.devices[profile.launch.device].multiprocessors;
  // Fewer copies are less to merge, but each SM needs one.
  const double worthwhile_copies = std::floor(*scale * now.atomic_updates / now.atomic_addresses /
                                              multiprocessors / (2 * least_reduction));
  const double blocks =
      std::min(static_cast<double>(profile.launch.grid->volume()),
               multiprocessors *
                   std::clamp(worthwhile_copies, 1.0, std::min(copies_that_fit, blocks_a_multiprocessor)));
  const double remaining = blocks * now.atomic_addresses / (*scale * now.atomic_updates);
  // The copies are merged in order, which is cheaper than as many updates at random.
  constexpr double most_remaining = 0.6;
  if (remaining > most_remaining) return std::nullopt;
  // With few updates for each copy of an address, it takes counters to show that the time is theirs.
  const bool has_few_updates =
      2 * worthwhile_copies < std::min(copies_that_fit, blocks_a_multiprocessor) && blocks >= multiprocessors;
  if (has_few_updates && !profile.native.value_or(NativeLaunch{}).counts) return std::nullopt;

  ReplayedLaunch launch{evidence};
  launch.other_before = launch.other_after = now;
  launch.other_after.atomic_updates *= remaining;
  for (ReplayedGroup& each : launch.groups) {
    if (each.group->kind != AccessKind::atomic) continue;
    each.after = each.before * remaining;
    each.is_changed = true;
  }
  std::vector<Part> parts;
  for (const Instruction* atomic : atomics) {
    parts.push_back(
        {atomic, updates_of(*atomic), remaining * updates_of(*atomic), remaining * updates_of(*atomic)});
    launch.other_after.wavefronts += std::min(
        turns_at_random_places * static_cast<double>(atomic->traffic->requests), updates_of(*atomic));
  }
  const double updates = *scale * now.atomic_updates;
  const Remark seen =
      std::round(now.atomic_addresses) <= 1
          ? remark(RemarkKind::warps_share_one_address, updates)
          : remark(RemarkKind::warps_share_addresses, now.atomic_addresses, updates / now.atomic_addresses);
  const common::ReduceInBlock fix{on_atomics(evidence, parts), static_cast<std::uint64_t>(blocks)};
  Finding finding = contention(evidence, parts, seen, fix, launch);
  // So few updates of each address queue up only because every lane takes a sector of its own.
  const auto wastes_sectors = [](const Instruction* atomic) {
    return atomic->traffic->sectors > 2 * atomic->traffic->fewest_sectors;
  };
  if (worthwhile_copies == 0 && has_few_updates && std::ranges::all_of(atomics, wastes_sectors))
    finding.cause = "scattered";
  Gain& gain = finding.advice.gain;
  if (!is_sure(gain)) gain = gain_from_idle_units(evidence).value_or(gain);
  const bool may_pay = !gain.speed_up && gain.why.kind == RemarkKind::time_unexplained;
  return gain.verdict == Gain::Verdict::faster || may_pay ? std::optional(finding) : std::nullopt;
}

// As at the root of a tree, a few of many addresses get an update from every lane, and a full GPU waits for
// them.
std::optional<Finding> at_hot_addresses(const Evidence& evidence) {
  constexpr double least_combining = 1.25, least_idle_factor = 4;
  std::vector<Part> parts;
  double lanes = 0, addresses = 0;
  for (const Instruction* atomic : atomics_in(evidence.profile, MemorySpace::global)) {
    if (result_is_used(evidence.recording.source_lines, *atomic)) return std::nullopt;
    parts.push_back(
        {atomic, updates_of(*atomic), combined_updates_of(*atomic), combined_updates_of(*atomic)});
    lanes += parts.back().cost;
    addresses += parts.back().cost_after;
  }
  const auto idle =
      parts.empty() || lanes < least_combining * addresses ? std::nullopt : gain_from_idle_units(evidence);
  if (!idle || idle->speed_up < least_idle_factor) return std::nullopt;
  ReplayedLaunch launch{evidence};
  Finding finding = contention(evidence, parts, remark(RemarkKind::atomics_bound),
                               common::ReduceInWarp{on_atomics(evidence, parts)}, launch);
  finding.advice.gain = {.why = remark(RemarkKind::depends_on_work),
                         .range = Bounds{1, idle->speed_up.value_or(1)}};
  return finding;
}

}  // namespace

// Updates of one address take turns, however few sectors they move.
std::vector<Finding> atomic_contention(const Evidence& evidence) {
  std::vector<Finding> findings;
  auto global = within_warps(evidence, MemorySpace::global);
  if (!global || !is_sure(global->advice.gain)) {
    auto in_blocks = between_warps(evidence);
    if (in_blocks && (!global || in_blocks->advice.gain.verdict == Gain::Verdict::faster))
      global = std::move(in_blocks);
  }
  if (!global) global = at_hot_addresses(evidence);
  for (const auto& found : {global, within_warps(evidence, MemorySpace::shared)}) {
    if (found) findings.push_back(*found);
  }
  return findings;
}

}  // namespace coalesce
