#include "analysis/causes/findings.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "analysis/access/thread_plans.hpp"
#include "analysis/access/warp_cooperation.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/ownership.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/launch_times.hpp"

namespace coalesce {
namespace {

// None if the group wastes nothing to speak of, or its sample requests do not show why.
std::optional<Diagnosed> diagnose(const Evidence& evidence, const AccessGroup& group) {
  if (static_cast<double>(group.waste()) <= negligible_waste * static_cast<double>(group.traffic.sectors))
    return std::nullopt;
  const GroupEvidence seen(evidence, group);
  for (const Cause& cause : causes) {
    if (cause.diagnose == nullptr) continue;
    if (auto diagnosis = cause.diagnose(seen))
      return Diagnosed{&group, cause.name, within_users_reach(std::move(*diagnosis), seen), seen.spelling};
  }
  return std::nullopt;
}

// One struct gets one fix, whatever is wrong with each access to it.
auto suspect_key(const Diagnosed& found) {
  const Diagnosis& diagnosis = found.diagnosis;
  const Fix& fix = diagnosis.fix;
  if (diagnosis.of_struct)
    return std::tuple(std::optional<FixKind>(), fix.type, fix.size, std::string_view());
  if (moves_threads(fix.kind))
    return std::tuple(std::optional(fix.kind), fix.library, fix.size, std::string_view());
  return std::tuple(std::optional(fix.kind), fix.library, fix.size, found.cause);
}

// Padding is not to be moved faster, nor a histogram's bins sorted: their wasted sectors go with these fixes.
bool supersedes(const Fix& fix, const Suspect& suspect) {
  const Diagnosed& lead = suspect.members.front();
  if (fix.kind == FixKind::reorder_fields)
    return lead.diagnosis.of_struct && lead.diagnosis.fix.type == fix.type;
  return fix.kind == FixKind::reduce_in_block &&
         std::ranges::all_of(suspect.members, [](const Diagnosed& member) {
           return member.group->kind == AccessKind::atomic;
         });
}

// Other threads make all of a line's accesses, so those need no edit of their own.
void join_by_line(std::vector<Suspect>& suspects) {
  const auto moves = [](const Suspect& suspect) {
    return moves_threads(suspect.members.front().diagnosis.fix.kind);
  };
  const auto mover = std::ranges::find_if(suspects, moves);
  if (mover == suspects.end()) return;
  const auto line_of = [](const Diagnosed& member) {
    return user_line(member.group->instructions.front()->source);
  };
  std::set<std::optional<SourceLocation>> lines;
  for (const Diagnosed& member : mover->members) lines.insert(line_of(member));
  lines.erase(std::nullopt);
  for (Suspect& other : suspects) {
    if (moves(other) || other.members.front().diagnosis.of_struct ||
        !std::ranges::all_of(other.members,
                             [&](const Diagnosed& member) { return lines.contains(line_of(member)); }))
      continue;
    for (Diagnosed& member : other.members) {
      member.diagnosis = {member.diagnosis.seen, mover->members.front().diagnosis.fix};
      mover->members.push_back(std::move(member));
    }
    mover->waste += other.waste;
    other.waste = 0;
  }
  std::erase_if(suspects, [](const Suspect& suspect) { return suspect.waste == 0; });
}

void find_causes(DiagnosedLaunch& launch) {
  const Evidence& evidence = launch.evidence;
  for (const AccessGroup& group : evidence.groups)
    launch.sectors += static_cast<double>(group.traffic.sectors);
  std::map<decltype(suspect_key({})), Suspect> suspects;
  for (const AccessGroup& group : evidence.groups) {
    // The model also follows warp access's fall-back, not knowing whether it runs.
    if (!evidence.profile.why_incomplete.empty() && is_inside_warp_access(group)) continue;
    auto found = diagnose(evidence, group);
    if (!found) {
      launch.unexplained_share += static_cast<double>(group.waste()) / launch.sectors;
      continue;
    }
    Suspect& suspect = suspects[suspect_key(*found)];
    suspect.members.push_back(std::move(*found));
    suspect.waste += static_cast<double>(group.waste());
  }
  for (auto& [key, suspect] : suspects) {
    if (suspect.waste < negligible_waste / 2 * launch.sectors) continue;
    std::ranges::stable_sort(suspect.members, std::greater(),
                             [](const Diagnosed& member) { return member.group->waste(); });
    launch.suspects.push_back(std::move(suspect));
  }
  join_by_line(launch.suspects);
  for (const Cause& cause : causes) {
    if (cause.find == nullptr) continue;
    for (Finding& finding : cause.find(evidence)) {
      if (!is_within_users_reach(finding, evidence.origin)) continue;
      finding.cause = cause.name;
      finding.advice.fix.language = evidence.origin.language;
      launch.has_superseded |= 0 < std::erase_if(launch.suspects, [&](const Suspect& suspect) {
                                 return supersedes(finding.advice.fix, suspect);
                               });
      launch.others.push_back(std::move(finding));
    }
  }
}

// A library's kernel serves many calls, whose shapes may be equal and whose strides are not.
auto call_of(const AccessProfile& profile) {
  std::uint64_t sectors = 0;
  for (const Instruction& instruction : profile.global())
    sectors += instruction.traffic.value_or(Traffic{}).sectors;
  const Launch& launch = profile.launch;
  return std::tuple(launch.grid, launch.block, launch.group, operator_in(launch.range),
                    std::bit_width(sectors));
}

}  // namespace

std::vector<DiagnosedLaunch> diagnose_launches(const Recording& recording, std::size_t index) {
  const Kernel& kernel = recording.kernels[index];
  const Origin origin = origin_of(kernel);
  std::vector<DiagnosedLaunch> all;
  std::map<decltype(call_of({})), std::size_t> by_call;
  double time = 0;
  for (const AccessProfile* profile : best_profiles(kernel)) {
    if (kernel.debug_build || profile->debug_build) continue;
    const auto [entry, is_new] = by_call.try_emplace(call_of(*profile), all.size());
    if (is_new) {
      all.push_back(
          {{recording, kernel, *profile, group_accesses(recording, kernel, *profile), origin}, index});
      for (AccessGroup& group : all.back().evidence.groups) {
        if (profile->launch.block.y > 1) group.steps = thread_steps(profile->launch, group);
      }
      find_causes(all.back());
    }
    DiagnosedLaunch& launch = all[entry->second];
    const double launches = launches_behind(kernel, profile->launch);
    const double seconds = launches * seconds_of(kernel, *profile).value_or(0);
    launch.launches += launches;
    launch.part_of_kernel += seconds;
    time += seconds;
  }
  // Launches of a shape that was never sampled may be any different.
  double timed = 0;
  for (const LaunchGroup& group : kernel.groups) timed += group.seconds * static_cast<double>(group.launches);
  for (DiagnosedLaunch& launch : all)
    launch.part_of_kernel =
        time > 0 ? launch.part_of_kernel / std::max(time, timed) : 1.0 / static_cast<double>(all.size());
  return all;
}

}  // namespace coalesce
