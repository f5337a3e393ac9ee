#include "analysis/edits/trial.hpp"

#include <algorithm>

#include "analysis/access/diagonals.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/gain/script_gain.hpp"
#include "analysis/results/user_line.hpp"
#include "analysis/source/kernel_facts.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

// In a nest of loops, the one around the worst access is the one along the row.
std::optional<NamedLine> loop_along_row(const Fault& fault) {
  const Diagnosis& worst = *std::ranges::max_element(fault.diagnoses, {}, [](const Diagnosis& each) {
    return each.source.row_loop ? each.group->waste() : 0;
  });
  return worst.source.row_loop;
}

bool must_move_whole(const Diagnosis& diagnosis) {
  const auto* changed = common::part_of<common::ChangesStruct>(diagnosis.fix);
  return diagnosis.group->is_written_back || (changed != nullptr && changed->moves_whole);
}

IndexSource source_of_index(const Diagnosis& diagnosis) {
  const AccessFacts& source = diagnosis.source;
  if (source.is_random) return IndexSource::chance;
  if (!source.is_from_data) return source.index.empty() ? IndexSource::unknown : IndexSource::thread;
  const bool is_in_list =
      source.has_loop || (source.is_indirect && diagnosis.group->rounds >= 2 && source.row_loop);
  return is_in_list ? IndexSource::loads_in_loop : IndexSource::one_load;
}

constexpr double most_for_brief_launch = 1.7;

// The time of a launch of a few microseconds is known too roughly to deny a gain, if L1 has much to do and
// loses most of it.
bool may_shorten_brief_launch(const ReplayedLaunch& launch) {
  constexpr double most_kept = 0.4, least_l1_seconds = 0.3e-6, fewest_launches = 10;
  if (launch.gain.why.kind != RemarkKind::too_short || launch.gain.verdict == Gain::Verdict::slower ||
      launch.fix.reach != Reach::threads || launch.fix.shares_loop || launch.seen.launches < fewest_launches)
    return false;
  double kept = 0;
  for (const ReplayedGroup& each : launch.groups) kept += each.after.sectors / launch.seen.sectors;
  const auto now = kept <= most_kept ? pressure_of(launch.seen) : std::nullopt;
  return now && now->limits[Limit::l1] >= least_l1_seconds;
}

// The paths read as ".polygons[]" and ".corners[].x".
void add_nesting(const Types& types, const Diagnosis& diagnosis, Places& places) {
  const Subobject& object = *diagnosis.of_struct->object;
  if (object.path.ends_with("[]"))
    places.holder = diagnosis.group->pointee.name + object.path.substr(0, object.path.size() - 2);
  else if (!object.path.empty())
    places.field = diagnosis.group->pointee.name + object.path;
  for (const Span& piece : diagnosis.of_struct->pieces) {
    std::string path = objects_at(types, object.type, piece.offset).back().path;
    if (const std::size_t at = path.find("[]."); at != std::string::npos)
      places.nested_field = path.insert(at + 1, "k").substr(1);
  }
}

// The fix, widened to all of the subject's accesses.
Advice advice_for(const Subject& subject, const Fix& fix, const std::string& library) {
  const Evidence& lead = *subject.front()->launch;
  Advice advice{fix, {.language = lead.origin.language, .library = library}};
  if (!library.empty()) advice.places.script = lead.script;
  std::vector<common::SourceLine>& lines = common::accesses_of(advice.fix);
  auto* changed = library.empty() ? common::part_of<common::ChangesStruct>(advice.fix) : nullptr;
  for (const Fault* fault : subject) {
    for (const Diagnosis& each : fault->diagnoses) {
      if (changed != nullptr && must_move_whole(each)) changed->moves_whole = true;
      advice.places.splits_flat_index |= each.source.splits_flat_index;
      const std::string& array = each.of_struct ? each.source.array : each.source.matrix;
      if (!array.empty()) add_unique(advice.places.arrays, array);
      for (const Instruction* instruction : each.group->instructions) {
        if (const auto line = user_line(instruction->source)) add_unique(lines, line_of(line));
      }
    }
  }
  std::ranges::sort(lines);
  advice.places.loop = loop_along_row(*subject.front());
  advice.places.thread_indices = thread_indices_in(lead);
  const Diagnosis& worst = subject.front()->lead();
  advice.places.index_source = source_of_index(worst);
  advice.places.walks_diagonals = std::ranges::any_of(subject.front()->diagnoses, [&](const Diagnosis& each) {
    return walks_diagonals(lead, *each.group, each.step.value_or(0));
  });
  if (const Launch& shape = lead.profile.launch;
      std::holds_alternative<common::FollowContiguous>(fix) && shape.block.z > 1)
    advice.places.launch = OldLaunch{shape.grid.value_or(Dim3{}), shape.block};
  if (worst.of_struct && worst.of_struct->object) add_nesting(lead.recording.types, worst, advice.places);
  const auto loop =
      behaviour_of(fix).shares_loop
          ? free_loop_around(lead.recording.source_lines, lead.profile, *worst.group->instructions.front())
          : std::nullopt;
  if (loop && loop->counter == advice.places.loop) {
    advice.places.totals = loop->totals;
    advice.places.keeps_best = loop->keeps_best;
  }
  return advice;
}

}  // namespace

const ReplayedLaunch& Trial::in(const Evidence& launch) const {
  return *std::ranges::find(launches, &launch, [](const ReplayedLaunch& each) { return &each.seen; });
}

Replayer::Replayer(const std::vector<Evidence>& launches) {
  for (const Evidence& launch : launches) {
    if (converts_channels(launch)) conversions_[&launch];
    for (const AccessGroup& group : launch.groups) {
      // A library's kernel takes whatever memory it is given, so it says nothing of a layout.
      if (launch.origin.has_users_code()) users_of_array_[array_of(launch, group)][&launch].insert(&group);
      for (const std::string& name : structs_in(launch.recording.types, group))
        users_of_struct_[name][&launch].insert(&group);
    }
  }
}

Replayer::Accesses Replayer::reached_by(const Fix& fix, Reach reach, const Subject& subject) const {
  Accesses reached;
  const auto add_users = [&](const std::map<std::string, Accesses>& users, const std::string& name) {
    const auto found = users.find(name);
    if (found == users.end()) return;
    for (const auto& [launch, groups] : found->second) reached[launch].insert(groups.begin(), groups.end());
  };
  for (const Fault* fault : subject) {
    for (const Diagnosis& each : fault->diagnoses) reached[fault->launch].insert(each.group);
    if (reach != Reach::threads) continue;
    for (const AccessGroup& group : fault->launch->groups) reached[fault->launch].insert(&group);
  }
  const auto& script = subject.front()->launch->script;
  if (std::holds_alternative<common::PassContiguous>(fix) && script && script->mixes_channel_orders)
    reached.insert(conversions_.begin(), conversions_.end());
  if (reach == Reach::type) add_users(users_of_struct_, common::name_in(fix));
  if (reach != Reach::arrays) return reached;
  for (const std::string& array : arrays_of(subject)) add_users(users_of_array_, array);
  return reached;
}

Trial Replayer::attempt(const Fix& fix, const Diagnosis& diagnosis, const Subject& subject) {
  Trial trial{advice_for(subject, fix, diagnosis.library)};
  if (fix.index() == diagnosis.fix.index()) trial.advice.price = diagnosis.price;
  const Behaviour behaviour = behaviour_of(trial.advice.fix);
  for (const auto& [launch, groups] : reached_by(fix, behaviour.reach, subject)) {
    ReplayedLaunch replayed{*launch, behaviour};
    replayed.apply_fix_to(groups);
    const bool is_untouched = std::ranges::none_of(replayed.groups, &ReplayedGroup::is_changed);
    if (behaviour.keeps_original && is_untouched && !has_fault_in(subject, *launch)) continue;
    for (const ReplayedGroup& each : replayed.groups)
      trial.sectors_saved += (each.before.sectors - each.after.sectors) * launch->scale_to_run();
    replayed.gain = predict_gain(replayed);
    if (may_shorten_brief_launch(replayed))
      replayed.gain = {.why = replayed.gain.why, .range = Bounds{1, most_for_brief_launch}};
    if (std::holds_alternative<common::PassContiguous>(fix))
      replayed.gain = gain_of_contiguous_input(*launch, replayed.gain);
    trial.launches.push_back(std::move(replayed));
  }
  return trial;
}

}  // namespace coalesce
