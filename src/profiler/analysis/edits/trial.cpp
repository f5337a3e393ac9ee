#include "analysis/edits/trial.hpp"

#include <algorithm>

#include "analysis/access/plans.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

// In a nest of loops, the one around the worst access is the one to share out.
std::string loop_along_row(const Suspect& suspect) {
  const Diagnosed& worst = *std::ranges::max_element(suspect.members, {}, [](const Diagnosed& member) {
    return member.spelling.loops_along_row ? member.group->waste() : 0;
  });
  return worst.spelling.loops_along_row ? worst.spelling.loop : "";
}

void add_accesses(Fix& fix, const Subject& subject) {
  for (const Case& each : subject.cases) {
    for (const Diagnosed& member : each.suspect->members) {
      const bool is_load = member.group->kind == AccessKind::load;
      (is_load ? fix.loads : fix.stores) = true;
      const bool aligns = fix.kind == FixKind::align && fix.library.empty();
      fix.moves_whole |= aligns && (member.diagnosis.fix.moves_whole || member.group->is_written_back);
      if (each.launch == subject.cases.front().launch) add_spelling(fix, member.group->kind, member.spelling);
      const std::string& array =
          member.spelling.row.empty() || member.diagnosis.of_struct || !member.spelling.member.empty()
              ? member.spelling.array
              : member.spelling.matrix;
      if (!array.empty()) add_unique(fix.arrays, array);
      for (const Instruction* instruction : member.group->instructions) {
        if (const auto line = user_line(instruction->source))
          add_unique(fix.accesses, {line->file, line->line});
      }
    }
  }
  std::ranges::sort(fix.accesses);
  if (fix.kind == FixKind::warp_per_row) fix.row_loop = loop_along_row(*subject.cases.front().suspect);
  if (!moves_threads(fix.kind)) return;
  const Evidence& lead = subject.cases.front().launch->evidence;
  std::set<std::pair<std::vector<SourceLocation>, const PointerArgument*>> spelt;
  for (const AccessGroup& group : lead.groups) {
    if (!spelt.emplace(group.instructions.front()->source, group.pointee.pointer).second) continue;
    for (const std::string& statement : spelling_of(lead, group).thread_statements)
      add_unique(fix.thread_statements, statement);
  }
}

double thread_factor_of(const Fix& fix, const DiagnosedLaunch& launch, std::size_t changed_groups) {
  if (fix.kind == FixKind::warp_per_row) return warp_size;
  const auto& groups = launch.evidence.groups;
  if (fix.kind == FixKind::element_loop) return std::ranges::max(groups, {}, &AccessGroup::rounds).rounds;
  return fix.kind == FixKind::compact && changed_groups == groups.size() ? active_share(groups.front()) : 1;
}

}  // namespace

const LaunchTrial& Trial::in(const DiagnosedLaunch& launch) const {
  return *std::ranges::find(launches, &launch, &LaunchTrial::launch);
}

Trials::Trials(const std::vector<DiagnosedLaunch>& launches) {
  for (const DiagnosedLaunch& launch : launches) {
    for (const AccessGroup& group : launch.evidence.groups) {
      // A library's kernel takes whatever memory it is given, so it says nothing of a layout.
      if (launch.evidence.origin.library.empty() || launch.evidence.origin.runs_users_code)
        users_of_array_[array_of(launch, group)][&launch].insert(&group);
      for (const std::string& name : structs_in(launch.evidence.recording.types, group))
        users_of_struct_[name][&launch].insert(&group);
    }
  }
}

Trials::Reach Trials::reach_of(const Fix& fix, const Subject& subject) const {
  Reach reach;
  const auto add_users = [&](const std::map<std::string, Reach>& users, const std::string& name) {
    const auto found = users.find(name);
    if (found == users.end()) return;
    for (const auto& [launch, groups] : found->second) reach[launch].insert(groups.begin(), groups.end());
  };
  for (const Case& each : subject.cases) {
    for (const Diagnosed& member : each.suspect->members) reach[each.launch].insert(member.group);
    if (!moves_threads(fix.kind)) continue;
    for (const AccessGroup& group : each.launch->evidence.groups) reach[each.launch].insert(&group);
  }
  if (fix.kind == FixKind::align && !fix.wraps_type) {
    add_users(users_of_struct_, fix.type);
  } else if (fix.kind == FixKind::align || moves_data(fix.kind)) {
    for (const std::string& array : subject.arrays) add_users(users_of_array_, array);
  }
  return reach;
}

Trial Trials::attempt(Fix fix, const Subject& subject) {
  add_accesses(fix, subject);
  Trial trial{fix};
  for (const auto& [launch, groups] : reach_of(fix, subject)) {
    const Evidence& evidence = launch->evidence;
    auto& unchanged = unchanged_[launch];
    if (unchanged.empty()) unchanged = replay_groups(evidence.groups);
    ReplayedLaunch replayed{evidence.recording, evidence.kernel,
                            evidence.profile,   fix,
                            unchanged,          thread_factor_of(fix, *launch, groups.size())};
    for (ReplayedGroup& each : replayed.groups) {
      if (!groups.contains(each.group)) continue;
      // Code that uses the elements in between goes on using the whole array.
      if (fix.kind == FixKind::pack && each.group->element_bytes % fix.size != 0) continue;
      const PlanAfter plan = plan_under(fix, evidence.recording.types, evidence.profile.launch, *each.group);
      if (plan.parts.empty()) continue;
      each.after = cost_of(plan, *each.group);
      each.is_changed = true;
      trial.sectors_saved += (each.before.sectors - each.after.sectors) * scale_to_run(*launch);
    }
    const bool is_case = std::ranges::count(subject.cases, launch, &Case::launch) > 0;
    if (!is_case && fix.kind == FixKind::pack &&
        std::ranges::none_of(replayed.groups, &ReplayedGroup::is_changed))
      continue;
    Gain gain = fix.kind == FixKind::leave_to_library ? Gain{.why = remark(RemarkKind::no_edit)}
                                                      : predict_gain(replayed);
    trial.launches.push_back({launch, std::move(replayed), std::move(gain), is_case});
  }
  return trial;
}

}  // namespace coalesce
