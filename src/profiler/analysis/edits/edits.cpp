#include "analysis/edits/edits.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/edits/finding.hpp"
#include "analysis/results/times.hpp"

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
  double at_stake = 0;   // the part of `unknown` in which the edit mends a fault
  double untimed = 0;    // a guess at the same, of launches without a time
  bool has_faster_kernel = false;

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

class Planner {
 public:
  Planner(const std::vector<DiagnosedLaunch>& launches, RunResult& run) : run_(run), trials_(launches) {
    for (std::size_t k = 0; k < run.kernels.size(); ++k) place_[run.kernels[k].first_seen] = k;
    for (const DiagnosedLaunch& launch : launches) sectors_ += launch.sectors * scale_to_run(launch);
    for (const KernelResult& kernel : run.kernels) {
      timed_seconds_ += total_seconds(kernel);
      guessed_seconds_ += guessed_seconds(kernel);
    }
  }

  void add(const Subject& subject) {
    std::vector<Trial> trials = try_fixes(subject);
    const Trial& chosen = choose(trials, subject);
    const Trial* further = further_than(chosen, trials, subject);
    Edit edit{.sector_share = chosen.sectors_saved / sectors_};
    std::set<std::size_t> kernels;
    for (const Case& each : subject.cases) {
      // Of a kernel's shapes, the one that wastes most speaks for it.
      if (!kernels.insert(each.launch->kernel).second) continue;
      Finding finding = make_finding(each, chosen);
      if (further != nullptr) finding.further = advice_in(*each.launch, *further);
      keep(std::move(finding), *each.launch, edit);
    }
    for (const LaunchTrial& each : chosen.launches) {
      if (!kernels.insert(each.launch->kernel).second) continue;
      Advice advice = advice_in(*each.launch, chosen);
      const bool is_notable = std::abs(advice.gain.speed_up.value_or(1) - 1) > notable_change ||
                              std::ranges::any_of(advice.changes, [](const EfficiencyChange& change) {
                                return change.after < (1 - notable_change) * change.before;
                              });
      edit.side_effects.push_back(
          {place_.at(each.launch->kernel), std::move(advice.changes), std::move(advice.gain), is_notable});
    }
    const Balance balance = balance_of(chosen);
    const bool is_measured = subject.cases.front().launch->evidence.profile.engine != Engine::model;
    const bool is_untimed = balance.predicted + balance.unknown == 0;
    if (further != nullptr && balance_of(*further).predicted > 0)
      edit.further_share = balance_of(*further).saved;
    edit.further_is_better =
        edit.further_share ? *edit.further_share > std::max((1 + 2 * notable_change) * balance.saved,
                                                            balance.saved + worthwhile_share)
                           : further != nullptr && saves_sectors(*further, subject, chosen.sectors_saved);
    conclude(std::move(edit), balance, chosen.sectors_saved < 0 && balance.predicted == 0,
             chosen.fix.kind == FixKind::leave_to_library || is_overtaken(subject) ||
                 (!saves_sectors(chosen, subject) && !balance.pays()) ||
                 (is_untimed && chosen.fix.kind == FixKind::stage_row) ||
                 (is_untimed && is_measured && chosen.sectors_saved < worthwhile_share * sectors_));
    if (run_.edits.back().worth != Edit::Worth::advised) return;
    for (const Case& each : subject.cases) {
      if (moves_threads(chosen.fix.kind)) rearranged_.insert(each.launch);
    }
    if (moves_data(chosen.fix.kind)) moved_arrays_.insert(subject.arrays.begin(), subject.arrays.end());
  }

  // These come with their advice, so it only remains to join those that one edit serves.
  void add_others(const std::vector<DiagnosedLaunch>& launches) {
    std::map<decltype(key_of({}, 0)), std::vector<std::pair<const DiagnosedLaunch*, const Finding*>>> by_edit;
    for (const DiagnosedLaunch& launch : launches) {
      for (const Finding& finding : launch.others)
        by_edit[key_of(finding, launch.kernel)].emplace_back(&launch, &finding);
    }
    for (auto& [key, cases] : by_edit) {
      std::ranges::stable_sort(cases, std::greater(),
                               [&](const auto& each) { return share_of(*each.first); });
      Edit edit;
      Balance balance;
      std::set<std::size_t> kernels;
      for (const auto& [launch, finding] : cases) {
        count(*launch, finding->advice.gain, true, balance);
        if (kernels.insert(launch->kernel).second) keep(*finding, *launch, edit);
      }
      conclude(std::move(edit), balance, false, false);
    }
  }

 private:
  static std::tuple<FixKind, std::string, std::optional<SourceLocation>, std::uint64_t, std::size_t> key_of(
      const Finding& finding, std::size_t kernel) {
    const Fix& fix = finding.advice.fix;
    if (!fix.definition.file.empty())
      return {fix.kind, fix.type + fix.variable, SourceLocation{fix.definition.file, fix.definition.line}, 0,
              0};
    const Site& site = finding.sites.front();
    // The instantiations of a template share their lines.
    return {fix.kind, "", site.source, site.source ? 0 : site.offset, site.source ? 0 : kernel};
  }

  double share_of(const DiagnosedLaunch& launch) const {
    return run_.kernels[place_.at(launch.kernel)].time_share.value_or(0) * launch.part_of_kernel;
  }

  void count(const DiagnosedLaunch& launch, const Gain& gain, bool is_case, Balance& balance) const {
    if (is_case && !gain.speed_up) balance.at_stake += share_of(launch);
    (gain.speed_up ? balance.predicted : balance.unknown) += share_of(launch);
    // A gain of a few percent is within the model's error, and must not carry an edit.
    if (gain.verdict == Gain::Verdict::faster || gain.speed_up.value_or(1) < 1)
      balance.saved += share_of(launch) * (1 - 1 / gain.speed_up.value_or(1));
    if (is_case && timed_seconds_ > 0)
      balance.untimed +=
          launch.part_of_kernel * guessed_seconds(run_.kernels[place_.at(launch.kernel)]) / timed_seconds_;
    balance.has_faster_kernel |= gain.verdict == Gain::Verdict::faster;
  }

  Balance balance_of(const Trial& trial) const {
    Balance balance;
    for (const LaunchTrial& each : trial.launches) count(*each.launch, each.gain, each.is_case, balance);
    return balance;
  }

  // Whether most of its waste is in arrays that an earlier edit lays out anew, or launches that it gives
  // other threads.
  bool is_overtaken(const Subject& subject) const {
    double moved_less_others = 0;
    for (const Case& each : subject.cases) {
      for (const Diagnosed& member : each.suspect->members) {
        const auto waste = static_cast<double>(member.group->waste());
        moved_less_others +=
            rearranged_.contains(each.launch) || moved_arrays_.contains(array_of(*each.launch, *member.group))
                ? waste
                : -waste;
      }
    }
    return moved_less_others > 0 && subject.cases.front().launch->evidence.profile.engine != Engine::model;
  }

  static bool saves_sectors(const Trial& trial, const Subject& subject, double beyond = 0) {
    double waste = 0;
    for (const Case& each : subject.cases) waste += each.suspect->waste * scale_to_run(*each.launch);
    return trial.sectors_saved - beyond > least_sector_saving * waste;
  }

  // One trial for each kind of fix that any access of the subject suggests, in the order of preference.
  std::vector<Trial> try_fixes(const Subject& subject) {
    std::vector<Trial> trials;
    for (const Case& each : subject.cases) {
      for (const Diagnosed& member : each.suspect->members) {
        const Diagnosis& diagnosis = member.diagnosis;
        for (const std::optional<Fix>& fix :
             {std::optional(diagnosis.fix), diagnosis.further, diagnosis.fallback}) {
          if (!fix ||
              std::ranges::any_of(trials, [&](const Trial& tried) { return tried.fix.kind == fix->kind; }))
            continue;
          trials.push_back(trials_.attempt(*fix, subject));
          if (fix->kind == diagnosis.fix.kind) trials.back().price = diagnosis.price;
        }
      }
    }
    return trials;
  }

  // The first that pays; else the first that helps and does no harm; else the first, to say why not.
  const Trial& choose(const std::vector<Trial>& trials, const Subject& subject) const {
    const auto helps = [&](const Trial& trial) {
      return saves_sectors(trial, subject) && !balance_of(trial).is_loss();
    };
    // A best case does not displace a fix that is certain.
    auto found = std::ranges::find_if(trials, [&](const Trial& trial) {
      return helps(trial) && balance_of(trial).pays() &&
             (&trial == &trials.front() || !common::is_best_case(trial.fix.kind) || !helps(trials.front()));
    });
    if (found == trials.end()) found = std::ranges::find_if(trials, helps);
    return found == trials.end() ? trials.front() : *found;
  }

  // The first other fix that the diagnosis offers beside the chosen one, or that leaves less waste.
  const Trial* further_than(const Trial& chosen, const std::vector<Trial>& trials,
                            const Subject& subject) const {
    const auto& offered = subject.cases.front().suspect->members.front().diagnosis.further;
    for (const Trial& trial : trials) {
      if (&trial == &chosen || balance_of(trial).is_loss() || !saves_sectors(trial, subject)) continue;
      if ((offered && offered->kind == trial.fix.kind) || saves_sectors(trial, subject, chosen.sectors_saved))
        return &trial;
    }
    return nullptr;
  }

  void keep(Finding finding, const DiagnosedLaunch& launch, Edit& edit) {
    const std::size_t kernel = place_.at(launch.kernel);
    const Launch& seen = launch.evidence.profile.launch;
    finding.call = {seen.grid, seen.block, operator_in(seen.range), launch.evidence.kernel.call_site};
    edit.findings.push_back({kernel, run_.kernels[kernel].findings.size()});
    run_.kernels[kernel].findings.push_back(std::move(finding));
  }

  void conclude(Edit edit, const Balance& balance, bool wastes_more, bool is_pointless) {
    if (balance.predicted > 0) edit.time_share = balance.saved;
    edit.unknown_share = balance.unknown;
    const bool is_timed = balance.predicted + balance.unknown > 0;
    const double timed_part = timed_seconds_ > 0 ? timed_seconds_ / (timed_seconds_ + guessed_seconds_) : 1;
    const double unknown = balance.at_stake + balance.untimed;
    const bool may_pay = (balance.pays() && timed_part * balance.saved >= worthwhile_share) || !is_timed ||
                         timed_part * (unknown + std::min(balance.saved, 0.0)) >= worthwhile_share;
    // Time whose gain is unknown counts for a little, so that a costly kernel ranks above a trifling one.
    constexpr double unknown_weight = 0.1;
    edit.value = balance.saved + unknown_weight * unknown;
    edit.worth = balance.is_loss() || wastes_more ? Edit::Worth::harmful
                 : may_pay && !is_pointless       ? Edit::Worth::advised
                                                  : Edit::Worth::minor;
    run_.edits.push_back(std::move(edit));
  }

  RunResult& run_;
  Trials trials_;
  std::map<std::size_t, std::size_t> place_;  // of each of the recording's kernels, in the run's order
  double sectors_ = 0;
  double timed_seconds_ = 0, guessed_seconds_ = 0;
  std::set<const DiagnosedLaunch*> rearranged_;
  std::set<std::string> moved_arrays_;  // by the edits that were advised so far
};

}  // namespace

void plan_edits(const std::vector<DiagnosedLaunch>& launches, RunResult& run) {
  Planner planner(launches, run);
  for (const Subject& subject : find_subjects(launches)) planner.add(subject);
  planner.add_others(launches);
  std::ranges::stable_sort(run.edits, std::greater(), [](const Edit& edit) {
    return std::tuple(edit.worth, edit.value, edit.sector_share);
  });
}

}  // namespace coalesce
