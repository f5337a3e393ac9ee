#include "analysis/edits/edits.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/access/divergence.hpp"
#include "analysis/edits/finding.hpp"
#include "analysis/edits/ranking.hpp"
#include "analysis/results/times.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

constexpr double least_sector_saving = 0.1;  // of the waste, for a fix to count as one
constexpr double notable_change = 0.05;
constexpr double tolerated_loss = 0.03;  // of the time of the kernels that an edit reaches

// What an edit does to the run's kernel time, as shares of it.
struct Balance {
  double saved = 0;
  double predicted = 0;  // taken by the launches whose gain is known
  double unknown = 0;    // taken by the others
  double at_stake = 0;   // the most that it could save of `unknown`, where it mends a fault
  double slight = 0;     // saved by gains too small to count towards `saved`
  double untimed = 0;    // a guess at the same, of launches without a time
  bool has_faster_kernel = false;
  bool has_slower_kernel = false;

  bool is_timed() const { return predicted + unknown > 0; }
  bool is_loss() const { return saved < -tolerated_loss * predicted; }
  bool pays() const { return has_faster_kernel && saved >= worthwhile_share; }
};

// A kernel without a time may be most of the run. To rank and fold edits, and for nothing else, it is given
// the least that its time under the patch suggests.
double guessed_seconds(const KernelResult& kernel) {
  constexpr double most_slow_down = 300;
  const Bounds seconds = kernel.untimed_seconds;
  return std::isfinite(seconds.most) ? std::max(seconds.least, seconds.most / most_slow_down) : seconds.least;
}

// Sorting mends a gather through one index. It does nothing for a hash or a list of neighbours, and makes
// more lanes update one address.
bool is_guess(const Advice& advice, const Diagnosis& lead, const Balance& balance) {
  if (std::holds_alternative<common::Compact>(advice.fix)) return lanes_come_and_go(*lead.group);
  const Places& places = advice.places;
  if (!std::holds_alternative<common::SortIndices>(advice.fix) || !places.library.empty()) return false;
  return (lead.group->kind == AccessKind::atomic && lead.source.is_from_data) ||
         places.index_source == IndexSource::chance || places.index_source == IndexSource::loads_in_loop ||
         (balance.is_timed() && (!balance.pays() || balance.unknown > balance.predicted));
}

// Time that the accesses do not explain goes on waiting, which more threads or fewer loads can shorten.
// Another layout only saves sectors, and constant indices add instructions, so neither can claim that time.
bool may_shorten_waits(const Fix& fix) {
  const Behaviour behaviour = behaviour_of(fix);
  return !behaviour.moves_data && !behaviour.is_best_case && !behaviour.needs_time &&
         !std::holds_alternative<common::ConstantIndex>(fix);
}

// Nobody should make one of these by hand on the chance that it pays.
bool is_large_rewrite(const Fix& fix) {
  return std::holds_alternative<common::ThroughTile>(fix) ||
         std::holds_alternative<common::PadAndTranspose>(fix);
}

class Planner {
 public:
  Planner(const std::vector<Evidence>& launches, RunResult& run) : run_(run), replayer_(launches) {
    for (std::size_t k = 0; k < run.kernels.size(); ++k) place_[run.kernels[k].first_seen] = k;
    for (const Evidence& launch : launches) sectors_ += launch.sectors * launch.scale_to_run();
    for (const KernelResult& kernel : run.kernels) {
      timed_seconds_ += total_seconds(kernel);
      guessed_seconds_ += guessed_seconds(kernel);
    }
  }

  void add(const Subject& subject) {
    const std::vector<Trial> trials = try_fixes(subject);
    const Trial& chosen = choose(trials, subject);
    // A struct ties a library's kernels to the user's, but only an edit to its definition reaches them.
    Subject own = subject;
    std::erase_if(own, [](const Fault* fault) { return !fault->lead().library.empty(); });
    if (!own.empty() && own.size() < subject.size() && behaviour_of(chosen.advice.fix).reach != Reach::type) {
      Subject foreign = subject;
      std::erase_if(foreign, [](const Fault* fault) { return fault->lead().library.empty(); });
      add(own);
      return add(foreign);
    }
    const Trial* further = further_than(chosen, trials, subject);
    Edit edit{.sector_share = chosen.sectors_saved / sectors_};
    std::set<std::size_t> kernels;
    std::set<std::pair<std::size_t, std::string>> script_lines;
    for (const Fault* fault : subject) {
      // Of a kernel's shapes, the one that wastes most speaks for it. But each line of a script is named.
      const Evidence& launch = *fault->launch;
      const bool is_new_line = launch.script && !fault->lead().library.empty() &&
                               script_lines.emplace(launch.kernel_index, launch.script->identity).second;
      if (!kernels.insert(launch.kernel_index).second && !is_new_line) continue;
      Finding finding = make_finding(*fault, chosen);
      if (further != nullptr) finding.further = advice_in(*fault->launch, *further);
      keep(std::move(finding), *fault->launch, edit);
    }
    for (const ReplayedLaunch& each : chosen.launches) {
      if (kernels.insert(each.seen.kernel_index).second)
        edit.side_effects.push_back(side_effect(each.seen, chosen));
    }
    if (further != nullptr) compare_further(*further, chosen, subject, edit);
    const Balance balance = balance_of(chosen, subject);
    weigh(balance, edit);
    if (chosen.sectors_saved < 0 && balance.predicted == 0) edit.worth = Edit::Worth::harmful;
    if (edit.worth == Edit::Worth::advised && is_pointless(chosen, subject, balance))
      edit.worth = Edit::Worth::minor;
    if (edit.worth == Edit::Worth::advised && is_guess(chosen.advice, subject.front()->lead(), balance)) {
      edit.worth = Edit::Worth::minor;
      edit.is_guess = true;
    }
    if (edit.worth == Edit::Worth::advised) remember(chosen, subject);
    run_.edits.push_back(std::move(edit));
  }

  // These come with their advice, so it only remains to weigh them.
  void add_complete(Subject subject) {
    std::ranges::stable_sort(subject, std::greater(), [&](const Fault* fault) { return share_of(*fault); });
    Edit edit;
    Balance balance;
    std::set<std::size_t> kernels;
    for (const Fault* fault : subject) {
      count(*fault->launch, share_of(*fault), fault->finding->advice.fix, fault->finding->advice.gain, true,
            balance);
      if (kernels.insert(fault->launch->kernel_index).second) keep(*fault->finding, *fault->launch, edit);
    }
    const FindingIndex lead = edit.findings.front();
    Advice& advice = run_.kernels[lead.kernel].findings[lead.finding].advice;
    for (const Fault* fault : subject) {
      if (!std::holds_alternative<common::KeepOnDevice>(advice.fix)) break;
      for (const std::string& array : fault->finding->advice.places.arrays)
        add_unique(advice.places.arrays, array);
    }
    if (std::holds_alternative<common::KeepOnDevice>(advice.fix)) spread_over_launches(subject, edit);
    weigh(balance, edit);
    if (advice.places.is_stack && edit.worth == Edit::Worth::advised) {
      edit.worth = Edit::Worth::minor;
      edit.is_guess = true;
    }
    // A warp that shares a loop keeps its sums in registers too.
    const auto has_shared_loop = [&](const Fault* fault) { return shared_loops_.contains(fault->launch); };
    if (behaviour_of(subject.front()->finding->advice.fix).leaves_loop &&
        std::ranges::all_of(subject, has_shared_loop))
      edit.worth = Edit::Worth::minor;
    run_.edits.push_back(std::move(edit));
  }

 private:
  // Often only a kernel's first launch waits for pages, and the others gain nothing.
  void spread_over_launches(const Subject& subject, const Edit& edit) {
    for (const FindingIndex& index : edit.findings) {
      Finding& finding = run_.kernels[index.kernel].findings[index.finding];
      if (finding.seen.kind != RemarkKind::pages_move) continue;
      double left = 1;
      for (const Fault* fault : subject) {
        if (place_.at(fault->launch->kernel_index) == index.kernel)
          left -= fault->launch->part_of_kernel * (1 - 1 / fault->finding->advice.gain.speed_up.value_or(1));
      }
      if (left > 0) finding.advice.gain.speed_up = 1 / left;
    }
  }

  SideEffect side_effect(const Evidence& launch, const Trial& trial) const {
    Advice advice = advice_in(launch, trial);
    const auto wastes_more = [](const EfficiencyChange& change) {
      return change.after < (1 - notable_change) * change.before;
    };
    const bool changes_speed = std::abs(advice.gain.speed_up.value_or(1) - 1) > notable_change;
    const bool is_notable = changes_speed || std::ranges::any_of(advice.changes, wastes_more);
    return {place_.at(launch.kernel_index), std::move(advice.changes), std::move(advice.gain), is_notable};
  }

  void compare_further(const Trial& further, const Trial& chosen, const Subject& subject, Edit& edit) const {
    constexpr double clearly_more = 1.1;
    const Balance other = balance_of(further, subject);
    if (other.predicted == 0) {
      edit.further_is_better = saves_sectors(further, subject, chosen.sectors_saved);
      return;
    }
    const double saved = balance_of(chosen, subject).saved;
    edit.further_share = other.saved;
    edit.further_is_better = other.saved > std::max(clearly_more * saved, saved + worthwhile_share);
  }

  bool is_pointless(const Trial& trial, const Subject& subject, const Balance& balance) const {
    const Behaviour fix = behaviour_of(trial.advice.fix);
    if (!fix.is_edit || is_overtaken(subject)) return true;
    if (!saves_sectors(trial, subject) && !balance.pays()) return true;
    if (balance.is_timed()) return false;
    // The model does not know how often kernels run, so it cannot tell a small share of the sectors.
    const bool saves_few =
        !subject.front()->launch->is_predicted() && trial.sectors_saved < worthwhile_share * sectors_;
    return fix.needs_time || saves_few;
  }

  void remember(const Trial& advised, const Subject& subject) {
    const Behaviour fix = behaviour_of(advised.advice.fix);
    if (fix.moves_data) moved_arrays_.merge(arrays_of(subject));
    if (fix.reach != Reach::threads) return;
    for (const Fault* fault : subject) {
      rearranged_.insert(fault->launch);
      if (fix.shares_loop) shared_loops_.insert(fault->launch);
    }
  }

  double share_of(const Evidence& launch) const {
    return run_.kernels[place_.at(launch.kernel_index)].time_share.value_or(0) * launch.part_of_kernel;
  }

  double share_of(const Fault& fault) const {
    const bool ends_stalls = std::holds_alternative<common::KeepOnDevice>(fault.finding->advice.fix);
    return share_of(*fault.launch) + (ends_stalls ? fault.launch->stalled.seconds / timed_seconds_ : 0);
  }

  void count(const Evidence& launch, double share, const Fix& fix, const Gain& gain, bool has_fault,
             Balance& balance) const {
    const bool misses_limit = gain.why.kind == RemarkKind::time_unexplained &&
                              (is_large_rewrite(fix) || (!gain.range && !may_shorten_waits(fix)));
    // Most of a parent's time is that of the kernels that it launches, which are not seen.
    if (has_fault && !launch.profile.launched_children && !gain.speed_up && !misses_limit)
      balance.at_stake += share * (gain.range ? std::max(0.0, 1 - 1 / gain.range->most) : 1);
    (gain.speed_up ? balance.predicted : balance.unknown) += share;
    // A gain of a few percent is within the model's error, and must not carry an edit.
    if (gain.verdict == Gain::Verdict::faster || gain.speed_up.value_or(1) < 1)
      balance.saved += share * (1 - 1 / gain.speed_up.value_or(1));
    if (gain.verdict == Gain::Verdict::little) balance.slight += share * (1 - 1 / gain.speed_up.value_or(1));
    if (has_fault && timed_seconds_ > 0)
      balance.untimed += launch.part_of_kernel *
                         guessed_seconds(run_.kernels[place_.at(launch.kernel_index)]) / timed_seconds_;
    balance.has_faster_kernel |= gain.verdict == Gain::Verdict::faster;
    balance.has_slower_kernel |= gain.verdict == Gain::Verdict::slower;
  }

  Balance balance_of(const Trial& trial, const Subject& subject) const {
    Balance balance;
    for (const ReplayedLaunch& each : trial.launches)
      count(each.seen, share_of(each.seen), trial.advice.fix, each.gain, has_fault_in(subject, each.seen),
            balance);
    return balance;
  }

  // Whether most of its waste is in arrays that an earlier edit lays out anew, or launches that it gives
  // other threads.
  bool is_overtaken(const Subject& subject) const {
    double moved_less_others = 0;
    for (const Fault* fault : subject) {
      for (const Diagnosis& each : fault->diagnoses) {
        const auto waste = static_cast<double>(each.group->waste());
        const bool is_moved = rearranged_.contains(fault->launch) ||
                              moved_arrays_.contains(array_of(*fault->launch, *each.group));
        moved_less_others += is_moved ? waste : -waste;
      }
    }
    return moved_less_others > 0 && !subject.front()->launch->is_predicted();
  }

  static bool saves_sectors(const Trial& trial, const Subject& subject, double beyond = 0) {
    double waste = 0;
    for (const Fault* fault : subject) waste += fault->waste * fault->launch->scale_to_run();
    return trial.sectors_saved - beyond > least_sector_saving * waste;
  }

  // One trial for each kind of fix that any access of the subject suggests, in the order of preference.
  std::vector<Trial> try_fixes(const Subject& subject) {
    std::vector<Trial> trials;
    std::set<std::size_t> kinds;
    for (const Fault* fault : subject) {
      for (const Diagnosis& each : fault->diagnoses) {
        for (const std::optional<Fix>& fix : {std::optional(each.fix), each.further, each.fallback}) {
          if (fix && kinds.insert(fix->index()).second)
            trials.push_back(replayer_.attempt(*fix, each, subject));
        }
      }
    }
    // Where one kernel on these lines can swap x and y, so can the others, and that is far less work than a
    // tile.
    const auto swap = std::ranges::find_if(trials, [](const Trial& trial) {
      return std::holds_alternative<common::SwapXAndY>(trial.advice.fix);
    });
    if (swap != trials.end() && std::holds_alternative<common::ThroughTile>(trials.front().advice.fix))
      std::iter_swap(trials.begin(), swap);
    return trials;
  }

  // The first that pays, unless it slows a kernel and another does better without; else the first that helps
  // and does no harm; else the first, to say why not.
  const Trial& choose(const std::vector<Trial>& trials, const Subject& subject) const {
    const auto helps = [&](const Trial& trial) {
      return saves_sectors(trial, subject) && !balance_of(trial, subject).is_loss();
    };
    const auto pays = [&](const Trial& trial) {
      // A best case does not displace a fix that is certain.
      const bool gives_way =
          &trial != &trials.front() && behaviour_of(trial.advice.fix).is_best_case && helps(trials.front());
      return !gives_way && balance_of(trial, subject).pays();
    };
    // One that only moves the waste elsewhere comes after those that are sure to remove it.
    auto found = std::ranges::find_if(trials, [&](const Trial& trial) {
      const bool is_sure = &trial == &trials.front() || !behaviour_of(trial.advice.fix).is_best_case;
      return is_sure && helps(trial) && pays(trial);
    });
    if (found == trials.end()) found = std::ranges::find_if(trials, pays);
    // A copy does for one kernel what the preferred fix would, however much that slows the others.
    const auto copy = std::ranges::find_if(trials, [&](const Trial& trial) {
      return std::holds_alternative<common::TransposedCopy>(trial.advice.fix) &&
             balance_of(trial, subject).pays();
    });
    if (copy < found && balance_of(trials.front(), subject).has_slower_kernel) found = copy;
    if (found != trials.end() && balance_of(*found, subject).has_slower_kernel) {
      const auto is_better = [&](const Trial& trial) {
        const Balance other = balance_of(trial, subject);
        return !other.has_slower_kernel && other.saved > balance_of(*found, subject).saved;
      };
      if (const auto harmless = std::ranges::find_if(trials, is_better); harmless != trials.end())
        return *harmless;
    }
    if (found == trials.end()) found = std::ranges::find_if(trials, helps);
    return found == trials.end() ? trials.front() : *found;
  }

  // The first other fix that the diagnosis offers beside the chosen one, or that leaves less waste.
  const Trial* further_than(const Trial& chosen, const std::vector<Trial>& trials,
                            const Subject& subject) const {
    const auto& offered = subject.front()->lead().further;
    for (const Trial& trial : trials) {
      if (&trial == &chosen || balance_of(trial, subject).is_loss() || !saves_sectors(trial, subject))
        continue;
      const bool is_offered = offered && offered->index() == trial.advice.fix.index();
      // The preferred fix is the smaller edit, so it stays on offer if it only just failed to pay.
      const bool is_smaller = &trial == &trials.front() && common::as_mechanical(trial.advice.fix);
      if (is_offered || is_smaller || saves_sectors(trial, subject, chosen.sectors_saved)) return &trial;
    }
    return nullptr;
  }

  void keep(Finding finding, const Evidence& launch, Edit& edit) {
    const std::size_t kernel = place_.at(launch.kernel_index);
    const Launch& seen = launch.profile.launch;
    finding.call = {seen.grid, seen.block, operator_in(seen.range), launch.kernel.call_site, launch.script};
    if (launch.script && launch.script->site) finding.call.site = launch.script->site;
    edit.findings.push_back({kernel, run_.kernels[kernel].findings.size()});
    run_.kernels[kernel].findings.push_back(std::move(finding));
  }

  void weigh(const Balance& balance, Edit& edit) const {
    if (balance.predicted > 0) edit.time_share = balance.saved;
    edit.unknown_share = balance.unknown;
    const double timed_part = timed_seconds_ > 0 ? timed_seconds_ / (timed_seconds_ + guessed_seconds_) : 1;
    // A few launches whose gain is unknown most likely gain as little as the many others.
    constexpr double least_unknown_part = 0.1;
    const double unknown =
        (balance.unknown >= least_unknown_part * balance.predicted ? balance.at_stake : 0) + balance.untimed;
    const bool pays = balance.pays() && timed_part * balance.saved >= worthwhile_share;
    const bool may_pay =
        !balance.is_timed() || timed_part * (unknown + std::min(balance.saved, 0.0)) >= worthwhile_share;
    // Time whose gain is unknown counts for a little, so that a costly kernel ranks above a trifling one.
    constexpr double unknown_weight = 0.1, weight_beside_loss = 0.7;
    edit.value = balance.saved + unknown_weight * unknown;
    if (edit.value > 0)
      edit.value *= weight_of(run_[edit.findings.front()].advice) *
                    (balance.has_slower_kernel ? weight_beside_loss : 1);
    edit.most_saved = balance.is_timed() ? balance.saved + balance.slight + unknown : 1;
    edit.worth = balance.is_loss() ? Edit::Worth::harmful
                 : pays || may_pay ? Edit::Worth::advised
                                   : Edit::Worth::minor;
  }

  RunResult& run_;
  Replayer replayer_;
  std::map<std::size_t, std::size_t> place_;  // of each of the recording's kernels, in the run's order
  double sectors_ = 0;
  double timed_seconds_ = 0, guessed_seconds_ = 0;
  std::set<const Evidence*> rearranged_, shared_loops_;
  std::set<std::string> moved_arrays_;  // by the edits that were advised so far
};

// Of the costly kernels that have no edit so far, or only a best case.
std::vector<Fault> faults_at_limits(const std::vector<Evidence>& launches, const RunResult& run) {
  constexpr double least_share = 0.08;
  std::set<std::size_t> waiting;
  for (const KernelResult& kernel : run.kernels) {
    if (kernel.time_share >= least_share) waiting.insert(kernel.first_seen);
  }
  for (const Edit& edit : run.edits) {
    for (const FindingIndex& index : edit.findings) {
      const Advice& advice = run[index].advice;
      const bool may_gain = !advice.gain.speed_up || advice.gain.verdict == Gain::Verdict::faster;
      if (edit.worth == Edit::Worth::advised && may_gain && !behaviour_of(advice.fix).is_best_case)
        waiting.erase(run.kernels[index.kernel].first_seen);
    }
  }
  std::vector<Fault> faults;
  for (const Evidence& launch : launches) {
    if (auto fault = waiting.contains(launch.kernel_index) ? fault_at_limit(launch) : std::nullopt)
      faults.push_back(std::move(*fault));
  }
  return faults;
}

}  // namespace

void plan_edits(const std::vector<Evidence>& launches, const std::vector<Fault>& faults, RunResult& run) {
  Planner planner(launches, run);
  for (const Subject& subject : find_subjects(faults)) planner.add(subject);
  for (const Subject& subject : join_findings(faults)) planner.add_complete(subject);
  const std::vector<Fault> at_limits = faults_at_limits(launches, run);
  for (const Subject& subject : join_findings(at_limits)) planner.add_complete(subject);
  rank_edits(run);
}

}  // namespace coalesce
