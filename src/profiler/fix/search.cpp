#include "fix/search.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "analysis/access/behaviour.hpp"
#include "fix/candidates.hpp"
#include "fix/efficiency.hpp"

namespace coalesce {
namespace {

using Verdict = Attempt::Verdict;

Verdict blame_unknown(Attempt& attempt, const std::string& label, const MeasuredBuild& build) {
  const KernelResult* kernel = build.kernel(label);
  attempt.unknown_kernel = kernel != nullptr ? *kernel : KernelResult{.label = label};
  return Verdict::untimed;
}

class Search {
 public:
  Search(std::vector<Attempt>& attempts, const MeasuredBuild& start, const Experiments& experiments)
      : attempts_(attempts), experiments_(experiments), found_{{}, start}, savings_(attempts.size()) {}

  Found run() && {
    for (Attempt& attempt : attempts_) set_aside_if_unknown(attempt);
    // Page faults would blur the time of every other edit.
    for (const std::size_t index : pending_in(attempts_)) {
      if (is_prefetch(attempts_[index])) try_all({index}, Scrutiny::full);
    }
    Selection first, spare;
    for (const std::size_t index : pending_in(attempts_)) (can_wait(index) ? spare : first).push_back(index);
    keep_best_of(first);
    keep_best_of(spare);
    for (std::size_t i = 0; i < attempts_.size(); ++i) settle(i);
    return std::move(found_);
  }

 private:
  // No build is spent on an edit whose effect could not be seen.
  void set_aside_if_unknown(Attempt& attempt) const {
    for (const std::string& label : attempt.reach()) {
      if (attempt.verdict == Verdict::pending && !found_.measured.can_judge(attempt.advice.fix, label))
        attempt.verdict = blame_unknown(attempt, label, found_.measured);
    }
  }

  // Each was planned without the other, so the two together are not proved.
  bool are_rivals(std::size_t a, std::size_t b) const {
    return have_one_in_common(attempts_[a].reach(), attempts_[b].reach()) || experiments_.clash(a, b);
  }

  bool fits(std::size_t index, const Selection& group) const {
    return std::ranges::none_of(group, [&](std::size_t other) { return are_rivals(index, other); });
  }

  bool is_only_timed(std::size_t index) const {
    return !experiments_.may_assume && !attempts_[index].assumptions.empty();
  }

  // If an advised edit to its kernel is kept, the next round can guess at the block on top of that.
  bool can_wait(std::size_t index) const {
    const Attempt& attempt = attempts_[index];
    return attempt.standing == Attempt::Standing::guessed &&
           std::holds_alternative<common::WidenBlock>(attempt.advice.fix) &&
           std::ranges::any_of(pending_in(attempts_), [&](std::size_t other) {
             return attempts_[other].standing == Attempt::Standing::advised && are_rivals(index, other) &&
                    !std::holds_alternative<common::WidenBlock>(attempts_[other].advice.fix);
           });
  }

  void keep_best_of(const Selection& candidates) {
    glance_at_rivals(candidates);
    for (Selection group = best_group(candidates); !group.empty(); group = best_group(candidates))
      try_all(group, Scrutiny::full);
  }

  void glance_at_rivals(const Selection& candidates) {
    std::vector<Selection> groups;
    bool has_assumptions = false;
    for (const std::size_t index : candidates) {
      if (!fits(index, found_.kept)) continue;
      const auto group =
          std::ranges::find_if(groups, [&](const Selection& each) { return fits(index, each); });
      (group != groups.end() ? *group : groups.emplace_back()).push_back(index);
      has_assumptions |= is_only_timed(index);
    }
    if (groups.size() == 1 && !has_assumptions) return;
    // The first choices come last. If they win, their build is still there for the full trial.
    for (auto group = groups.rbegin(); group != groups.rend(); ++group) try_all(*group, Scrutiny::glance);
  }

  double saving_of(const Selection& group) const {
    double saving = 0;
    for (const std::size_t index : group) saving += savings_[index];
    return saving;
  }

  Selection greedy_group(const Selection& order) const {
    Selection group;
    for (const std::size_t index : order) {
      if (fits(index, group)) group.push_back(index);
    }
    std::ranges::sort(group);
    return group;
  }

  Selection best_group(Selection order) const {
    std::erase_if(order, [&](std::size_t index) {
      return attempts_[index].verdict != Verdict::pending || is_only_timed(index) ||
             !fits(index, found_.kept);
    });
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return savings_[index]; });
    Selection best = greedy_group(order);
    // An edit that serves two kernels may save less than an edit for each.
    for (const std::size_t doubted : Selection(best)) {
      Selection without = order;
      std::erase(without, doubted);
      if (saving_of(greedy_group(without)) <= saving_of(best)) continue;
      order = without;
      best = greedy_group(order);
    }
    return best;
  }

  // For what was never tried in full.
  void settle(std::size_t index) {
    Attempt& attempt = attempts_[index];
    if (attempt.verdict != Verdict::pending) return;
    Selection winners = found_.kept;
    std::erase_if(winners, [&](std::size_t other) { return !are_rivals(index, other); });
    const bool would_win = savings_[index] > saving_of(winners) + attempt.run_noise;
    attempt.verdict = is_only_timed(index) && would_win ? Verdict::assumed : Verdict::superseded;
  }

  void try_all(const Selection& group, Scrutiny scrutiny) {
    for (queue_ = {group}; !queue_.empty(); queue_.pop_front()) try_group(queue_.front(), scrutiny);
  }

  void split(const Selection& group) {
    const auto middle = group.begin() + std::ssize(group) / 2;
    queue_.emplace_back(group.begin(), middle);
    queue_.emplace_back(middle, group.end());
  }

  // An edit answers for the kernels that it adds, and if it is tried alone, for all that change.
  void widen_reach(std::size_t index, const MeasuredBuild& after, bool is_alone) {
    const MeasuredBuild& before = found_.measured;
    const double run_noise = cost_change(before, after, before.kernels()).noise;
    for (const KernelResult& kernel : after.run.kernels) {
      const bool is_new = before.kernel(kernel.label) == nullptr;
      const CostChange change = cost_change(before, after, {kernel.label});
      const bool has_changed = std::abs(change.after - change.before) > run_noise;
      if (is_new ? is_alone || experiments_.introduces(index, kernel) : is_alone && has_changed)
        attempts_[index].bystanders.insert(kernel.label);
    }
  }

  // Whether kernels that no edit of the group was meant for have changed, so that nobody knows whom to blame.
  bool has_side_effects(const Selection& group, const MeasuredBuild& after) const {
    Labels others = kernels_of_both(found_.measured, after);
    const double run_noise = cost_change(found_.measured, after, others).noise;
    for (const std::size_t index : group) {
      for (const std::string& label : attempts_[index].reach()) others.erase(label);
    }
    const CostChange change = cost_change(found_.measured, after, others);
    return std::abs(change.after - change.before) > (after.is_predicted ? 0 : run_noise);
  }

  // The model keeps its grid, in which other threads do another amount of work.
  void scale_to_same_work(const Attempt& attempt, MeasuredBuild& after) const {
    if (!after.is_predicted || !behaviour_of(attempt.advice.fix).thread_factor) return;
    const auto earlier = efficiency_for(attempt, found_.measured), later = efficiency_for(attempt, after);
    for (const std::string& label : attempt.kernels) {
      if (earlier && later) {
        after.costs.front()[label] = found_.measured.costs.front().at(label) * *earlier / *later;
      } else {
        after.costs.front().erase(label);
      }
    }
  }

  void note_slowed_kernel(Attempt& attempt, const MeasuredBuild& after, const Labels& kernels) const {
    for (const std::string& label : kernels) {
      const CostChange change = cost_change(found_.measured, after, {label});
      const BeforeAndAfter worst = attempt.slowed_cost;
      if (!change.rose() || change.after - change.before <= worst.after - worst.before) continue;
      attempt.slowed_kernel = label;
      attempt.slowed_cost = change;
    }
  }

  // A new kernel comes with launches and allocations, which cost the host, and a prefetch moves time out of
  // the kernels. Whole runs vary widely, so only a plain loss counts.
  bool burdens_the_host(Attempt& attempt, const MeasuredBuild& after) const {
    const MeasuredBuild& before = found_.measured;
    const auto is_new = [&](const std::string& label) { return before.kernel(label) == nullptr; };
    const bool adds_work = std::ranges::any_of(attempt.bystanders, is_new) || is_prefetch(attempt);
    if (after.run_seconds.size() < 2 || !adds_work) return false;
    constexpr double most_growth = 1.25, start_up_noise = 0.2;
    const BeforeAndAfter seconds{std::ranges::max(before.run_seconds), std::ranges::min(after.run_seconds)};
    if (seconds.after > most_growth * seconds.before + start_up_noise) attempt.program_seconds = seconds;
    return attempt.program_seconds.has_value();
  }

  // Returns `pending` if it pays.
  Verdict weigh(std::size_t index, const MeasuredBuild& after, bool is_alone, Scrutiny scrutiny) {
    Attempt& attempt = attempts_[index];
    const MeasuredBuild& before = found_.measured;
    const Labels all = kernels_of_both(before, after), answerable = is_alone ? all : attempt.reach();
    const auto is_lost = [&](const std::string& label) { return lost_sight_of(label, before, after); };
    if (const auto lost = std::ranges::find_if(answerable, is_lost); lost != answerable.end())
      return blame_unknown(attempt, *lost, after);
    const auto earlier = efficiency_for(attempt, before), later = efficiency_for(attempt, after);
    if (earlier && later) attempt.efficiency = {*earlier, *later};
    attempt.cost = cost_change(before, after, attempt.reach());
    CostChange change = cost_change(before, after, answerable);
    // The model knows no launch counts, so the size of other kernels says nothing of this one's worth.
    change.noise = after.is_predicted ? attempt.cost->noise : cost_change(before, after, all).noise;
    attempt.run_noise = change.noise;
    savings_[index] = change.before - change.after;
    // A new dependency must earn its place, and less traffic alone does not show that it would.
    constexpr double of_time_saved = 0.92, of_traffic_saved = 0.5;
    if (savings_[index] > 0 && experiments_.adds_dependency(index))
      savings_[index] *= after.is_predicted ? of_traffic_saved : of_time_saved;
    if (is_alone) attempt.run_cost = change;
    if (change.fell() && burdens_the_host(attempt, after)) return Verdict::slower;
    if (change.rose()) note_slowed_kernel(attempt, after, answerable);
    // A glance has too few runs to tell a fair gain from the noise.
    const bool may_have_fallen =
        scrutiny == Scrutiny::glance && !after.is_predicted &&
        change.before - change.after > 2 * least_gain * cost_change(before, before, all).before;
    return change.fell() || may_have_fallen ? Verdict::pending
           : change.rose()                  ? Verdict::slower
                                            : Verdict::no_faster;
  }

  // Each of several edits may speed up its own kernels, by too little for the whole run to show.
  void add_up_small_gains(const Selection& group) {
    Selection small = group;
    std::erase_if(small, [&](std::size_t index) {
      const Attempt& attempt = attempts_[index];
      return attempt.verdict != Verdict::no_faster || !attempt.cost || !attempt.cost->fell();
    });
    if (small.size() < 2 || saving_of(small) <= attempts_[small.front()].run_noise) return;
    for (const std::size_t index : small) attempts_[index].verdict = Verdict::pending;
  }

  void keep_if_confirmed(const Selection& group, MeasuredBuild measured) {
    Selection winners;
    for (const std::size_t index : group) {
      Attempt& attempt = attempts_[index];
      if (attempt.verdict != Verdict::pending) continue;
      attempt.evidence = experiments_.evidence_for(attempt, measured.comparison);
      if (attempt.needs_comparison() && attempt.evidence < VerifiedBy::output) {
        attempt.verdict = Verdict::unconfirmed;
      } else {
        winners.push_back(index);
      }
    }
    if (winners == group) {
      for (const std::size_t index : group) attempts_[index].verdict = Verdict::kept;
      found_.kept.insert(found_.kept.end(), group.begin(), group.end());
      found_.measured = std::move(measured);
    } else if (!winners.empty()) {
      queue_.push_back(winners);
    }
  }

  void try_group(const Selection& group, Scrutiny scrutiny) {
    TriedBuild trial = experiments_.run(found_.kept, group, scrutiny);
    const bool is_alone = group.size() == 1;
    if (trial.failure != Verdict::pending) {
      if (!is_alone) return split(group);
      attempts_[group.front()].verdict = trial.failure;
      attempts_[group.front()].reason = trial.reason;
      return;
    }
    for (const std::size_t index : group) {
      scale_to_same_work(attempts_[index], trial.measured);
      widen_reach(index, trial.measured, is_alone);
    }
    if (!is_alone && has_side_effects(group, trial.measured)) return split(group);
    for (const std::size_t index : group)
      attempts_[index].verdict = weigh(index, trial.measured, is_alone, scrutiny);
    add_up_small_gains(group);
    if (scrutiny == Scrutiny::full) keep_if_confirmed(group, std::move(trial.measured));
  }

  std::vector<Attempt>& attempts_;
  const Experiments& experiments_;
  Found found_;
  std::vector<double> savings_;  // of each attempt, when it was last measured
  std::deque<Selection> queue_;
};

}  // namespace

Selection pending_in(const std::vector<Attempt>& attempts) {
  Selection indices;
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    if (attempts[i].verdict == Verdict::pending) indices.push_back(i);
  }
  return indices;
}

Found search(std::vector<Attempt>& attempts, const MeasuredBuild& start, const Experiments& experiments) {
  return Search(attempts, start, experiments).run();
}

}  // namespace coalesce
