#include "analysis/causes/faults.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/access/behaviour.hpp"
#include "analysis/access/repeats.hpp"
#include "analysis/access/thread_plans.hpp"
#include "analysis/access/warp_cooperation.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/causes/ownership.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/user_line.hpp"

namespace coalesce {
namespace {

constexpr double least_fault_share = negligible_waste / 2;  // of a launch's sectors

// None if the group wastes nothing to speak of, or its sample requests do not show why.
std::optional<Diagnosis> diagnose(const Evidence& launch, const AccessGroup& group) {
  if (static_cast<double>(group.waste()) <= negligible_waste * static_cast<double>(group.traffic.sectors))
    return std::nullopt;
  const GroupEvidence seen(launch, group);
  for (const Cause& cause : causes) {
    auto found = cause.diagnose != nullptr ? cause.diagnose(seen) : std::nullopt;
    if (!found) continue;
    found->group = &group;
    found->cause = cause.name;
    found->source = seen.source;
    return within_users_reach(std::move(*found), seen);
  }
  return std::nullopt;
}

bool moves_threads(const Diagnosis& diagnosis) { return behaviour_of(diagnosis.fix).reach == Reach::threads; }

// One struct gets one fix, whatever is wrong with each access to it. So do a kernel's threads.
std::tuple<std::optional<std::size_t>, std::string, std::uint64_t, std::string_view> fault_key(
    const Diagnosis& found) {
  if (found.of_struct) return {std::nullopt, found.of_struct->name, found.of_struct->size, ""};
  return {found.fix.index(), found.library, common::size_in(found.fix),
          moves_threads(found) ? "" : found.cause};
}

// Other threads make all of a line's accesses, so those need no edit of their own.
void join_by_line(std::vector<Fault>& faults) {
  const auto mover = std::ranges::find_if(faults, moves_threads, &Fault::lead);
  if (mover == faults.end()) return;
  const auto line_in = [](const Diagnosis& each) {
    return user_line(each.group->instructions.front()->source);
  };
  std::set<std::optional<SourceLocation>> lines;
  for (const Diagnosis& each : mover->diagnoses) lines.insert(line_in(each));
  lines.erase(std::nullopt);
  const auto is_on_those_lines = [&](const Diagnosis& each) { return lines.contains(line_in(each)); };
  for (Fault& other : faults) {
    if (moves_threads(other.lead()) || other.lead().of_struct) continue;
    if (!std::ranges::all_of(other.diagnoses, is_on_those_lines)) continue;
    for (const Diagnosis& each : other.diagnoses) {
      mover->diagnoses.push_back({.seen = each.seen,
                                  .fix = mover->lead().fix,
                                  .group = each.group,
                                  .cause = each.cause,
                                  .source = each.source});
    }
    mover->waste += std::exchange(other.waste, 0);
  }
  std::erase_if(faults, [](const Fault& fault) { return fault.waste == 0; });
}

std::vector<Fault> wasted_sectors(Evidence& launch) {
  std::map<decltype(fault_key({})), Fault> by_key;
  for (const AccessGroup& group : launch.groups) {
    // The model also follows warp access's fall-back, not knowing whether it runs.
    if (!launch.profile.why_incomplete.empty() && is_inside_warp_access(group)) continue;
    auto found = diagnose(launch, group);
    if (!found) {
      launch.unexplained_share += static_cast<double>(group.waste()) / launch.sectors;
      continue;
    }
    Fault& fault = by_key.try_emplace(fault_key(*found), Fault{&launch}).first->second;
    fault.diagnoses.push_back(std::move(*found));
    fault.waste += static_cast<double>(group.waste());
  }
  std::vector<Fault> faults;
  for (auto& [key, fault] : by_key) {
    if (fault.waste < least_fault_share * launch.sectors) continue;
    std::ranges::stable_sort(fault.diagnoses, std::greater(),
                             [](const Diagnosis& each) { return each.group->waste(); });
    faults.push_back(std::move(fault));
  }
  join_by_line(faults);
  return faults;
}

// Whether such groups make most of its waste.
bool is_mostly_in(const Fault& fault, const auto& holds) {
  double in_less_others = 0;
  for (const Diagnosis& each : fault.diagnoses)
    in_less_others += (holds(*each.group) ? 1 : -1) * static_cast<double>(each.group->waste());
  return in_less_others > 0;
}

// Padding is not to be moved faster, nor a histogram's bins sorted: their wasted sectors go with these fixes.
bool supersedes(const Advice& advice, const Fault& fault) {
  const Fix& fix = advice.fix;
  // The launch's shape is the truer cause of what that same edit would mend.
  if (advice.places.launch) return !fault.finding && fault.lead().fix.index() == fix.index();
  // Beside page faults, nothing shows that the updates of an address take any time.
  if (fault.finding)
    return std::holds_alternative<common::KeepOnDevice>(fix) &&
           common::part_of<common::OnAtomics>(fault.finding->advice.fix) != nullptr;
  if (std::holds_alternative<common::ShareTiles>(fix) || std::holds_alternative<common::StageRow>(fix))
    return is_mostly_in(fault, [](const AccessGroup& group) {
      return group.kind == AccessKind::load && !steps_over_data(group);
    });
  if (std::holds_alternative<common::AvoidHeap>(fix))
    return is_mostly_in(fault, [&](const AccessGroup& group) { return fault.launch->is_on_heap(group); });
  if (std::holds_alternative<common::HoldInRegisters>(fix)) {
    const std::vector<const AccessGroup*> held = repeated_groups(*fault.launch);
    // Wider pieces are the smaller edit, and other threads may be the better one.
    return !moves_threads(fault.lead()) && !std::holds_alternative<common::Align>(fault.lead().fix) &&
           is_mostly_in(fault,
                        [&](const AccessGroup& group) { return std::ranges::count(held, &group) > 0; });
  }
  if (const auto* changed = common::part_of<common::ChangesStruct>(fix))
    return fault.lead().of_struct && fault.lead().of_struct->name == changed->type;
  const auto is_atomic = [](const Diagnosis& each) { return each.group->kind == AccessKind::atomic; };
  return std::holds_alternative<common::ReduceInBlock>(fix) &&
         std::ranges::all_of(fault.diagnoses, is_atomic);
}

// A warp for each row brings more threads anyway. More threads would only crowd the heap, and a loop's sums
// must leave memory before lanes can share it.
bool comes_before(const Advice& new_launch, const Fault& fault) {
  if (!new_launch.places.launch || std::holds_alternative<common::ShrinkGrid>(new_launch.fix)) return false;
  if (!fault.finding)
    return std::holds_alternative<common::WarpPerRow>(fault.lead().fix) && !fault.lead().source.is_indirect;
  const Advice& advice = fault.finding->advice;
  return std::holds_alternative<common::AvoidHeap>(advice.fix) ||
         (std::holds_alternative<common::HoldInRegisters>(advice.fix) &&
          advice.gain.verdict == Gain::Verdict::faster);
}

// That gives each thread several elements too, and moves them at once.
bool widens_accesses(const Fault& fault) {
  return fault.finding && std::holds_alternative<common::MorePerThread>(fault.finding->advice.fix);
}

}  // namespace

void add_faults(Evidence& launch, std::vector<Fault>& faults) {
  std::vector<Fault> own = wasted_sectors(launch);
  for (const Cause& cause : causes) {
    if (cause.find == nullptr) continue;
    for (Finding& finding : cause.find(launch)) {
      if (!is_within_users_reach(finding, launch.origin)) continue;
      if (std::ranges::any_of(own, [&](const Fault& fault) { return comes_before(finding.advice, fault); }))
        continue;
      if (std::holds_alternative<common::SeveralCells>(finding.advice.fix) &&
          std::ranges::any_of(own, widens_accesses))
        continue;
      if (finding.cause.empty()) finding.cause = cause.name;
      const auto is_superseded = [&](const Fault& fault) { return supersedes(finding.advice, fault); };
      double waste = 0;
      for (const Fault& fault : own) waste += is_superseded(fault) ? fault.waste : 0;
      std::erase_if(own, is_superseded);
      own.push_back({&launch, {}, waste, std::move(finding)});
    }
  }
  std::ranges::move(own, std::back_inserter(faults));
}

std::optional<Fault> fault_at_limit(const Evidence& launch) {
  if (!is_users_launch(launch) || launch.origin.language != Language::cuda) return std::nullopt;
  // An edit that keeps the results is preferred, unless it saves far less.
  const auto value_of = [](const Finding& finding) {
    constexpr double of_other_results = 0.5;
    const Advice& advice = finding.advice;
    return (1 - 1 / advice.gain.speed_up.value_or(1)) *
           (std::holds_alternative<common::CheaperMath>(advice.fix) ? of_other_results : 1);
  };
  std::optional<Finding> best;
  for (const Cause& cause : causes) {
    if (cause.find_at_limit == nullptr) continue;
    for (Finding& finding : cause.find_at_limit(launch)) {
      finding.cause = cause.name;
      const Gain& gain = finding.advice.gain;
      const bool may_pay =
          gain.range || is_clear_gain(launch, gain, worthwhile_speed_up, least_saving(launch));
      if (may_pay && is_within_users_reach(finding, launch.origin) &&
          (!best || value_of(finding) > value_of(*best)))
        best = std::move(finding);
    }
  }
  return best ? std::optional(Fault{&launch, {}, 0, std::move(best)}) : std::nullopt;
}

}  // namespace coalesce
