#include "fix/search.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "fix/efficiency.hpp"

namespace coalesce {
namespace {

using Verdict = Attempt::Verdict;

bool have_one_in_common(const Labels& first, const Labels& second) {
  return std::ranges::any_of(first, [&](const std::string& label) { return second.contains(label); });
}

// That a second choice cannot be made is no news where the first has paid.
bool is_open(const Attempt& attempt) {
  return attempt.verdict == Verdict::pending ||
         (attempt.verdict == Verdict::refused && attempt.is_second_choice);
}

Verdict blame_unknown(Attempt& attempt, const std::string& label, const MeasuredBuild& build) {
  const auto kernel = std::ranges::find(build.run.kernels, label, &KernelResult::label);
  attempt.unknown_kernel = kernel != build.run.kernels.end() ? *kernel : KernelResult{.label = label};
  return Verdict::untimed;
}

class Search {
 public:
  Search(std::vector<Attempt>& attempts, const MeasuredBuild& unedited, const Experiments& experiments)
      : attempts_(attempts), experiments_(experiments), found_{{}, unedited} {}

  Found run() && {
    for (Attempt& attempt : attempts_) set_aside_if_unknown(attempt);
    for (Selection group = next_group(); !group.empty(); group = next_group()) {
      for (queue_ = {group}; !queue_.empty(); queue_.pop_front()) try_group(queue_.front());
    }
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

  // A second choice is worth a build after the first was kept only if it promises clearly more.
  bool is_superseded(std::size_t index) const {
    constexpr double clearly_more = 1.1;
    const Attempt& attempt = attempts_[index];
    return std::ranges::any_of(found_.kept, [&](std::size_t other) {
      const Attempt& kept = attempts_[other];
      const bool is_first_choice =
          attempt.is_second_choice && have_one_in_common(attempt.kernels, kept.kernels);
      return experiments_.clash(index, other) ||
             (is_first_choice && attempt.predicted_speed_up.value_or(0) <= clearly_more);
    });
  }

  // A second choice was predicted in place of the first, so only what that has not gained is left for it.
  void discount_second_choices(const MeasuredBuild& after) {
    for (Attempt& attempt : attempts_) {
      if (!is_open(attempt) || !attempt.is_second_choice || !attempt.predicted_speed_up) continue;
      const CostChange change = cost_change(found_.measured, after, attempt.reach());
      if (change.fell()) *attempt.predicted_speed_up *= change.after / change.before;
    }
  }

  Selection next_group() {
    Selection group;
    Labels taken;
    for (std::size_t i = 0; i < attempts_.size(); ++i) {
      Verdict& verdict = attempts_[i].verdict;
      if (is_open(attempts_[i]) && is_superseded(i)) verdict = Verdict::superseded;
      if (verdict != Verdict::pending) continue;
      Labels reach = attempts_[i].reach();
      if (!have_one_in_common(reach, taken) &&
          std::ranges::none_of(group, [&](std::size_t other) { return experiments_.clash(i, other); }))
        group.push_back(i);
      taken.merge(reach);
    }
    return group;
  }

  void split(const Selection& group) {
    const auto middle = group.begin() + std::ssize(group) / 2;
    queue_.emplace_back(group.begin(), middle);
    queue_.emplace_back(middle, group.end());
  }

  // Whether kernels that no edit of the group was meant for have changed, so that nobody knows whom to blame.
  bool has_side_effects(const Selection& group, const MeasuredBuild& after) const {
    Labels others = found_.measured.kernels();
    const double run_noise = cost_change(found_.measured, after, others).noise;
    for (const std::size_t index : group) {
      for (const std::string& label : attempts_[index].reach()) others.erase(label);
    }
    const CostChange change = cost_change(found_.measured, after, others);
    return std::abs(change.after - change.before) > (after.is_predicted ? 0 : run_noise);
  }

  void note_figures(Attempt& attempt, const MeasuredBuild& after) const {
    const MeasuredBuild& before = found_.measured;
    const auto earlier = efficiency_for(attempt, before), later = efficiency_for(attempt, after);
    if (earlier && later) attempt.efficiency = {*earlier, *later};
    attempt.cost = cost_change(before, after, attempt.reach());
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

  Verdict judge(Attempt& attempt, const MeasuredBuild& after, bool is_alone) const {
    const MeasuredBuild& before = found_.measured;
    const Labels answerable = is_alone ? before.kernels() : attempt.reach();
    const auto is_lost = [&](const std::string& label) { return lost_sight_of(label, before, after); };
    if (const auto lost = std::ranges::find_if(answerable, is_lost); lost != answerable.end())
      return blame_unknown(attempt, *lost, after);
    note_figures(attempt, after);
    CostChange change = cost_change(before, after, answerable);
    // The model knows no launch counts, so the size of other kernels says nothing of this one's worth.
    change.noise =
        after.is_predicted ? attempt.cost->noise : cost_change(before, after, before.kernels()).noise;
    attempt.run_noise = change.noise;
    if (is_alone) attempt.run_cost = change;
    if (change.rose()) note_slowed_kernel(attempt, after, answerable);
    return change.fell() ? Verdict::kept : change.rose() ? Verdict::slower : Verdict::no_faster;
  }

  void try_group(const Selection& group) {
    TriedBuild trial = experiments_.run(found_.kept, group);
    const bool failed = trial.failure != Verdict::pending;
    if (group.size() > 1 && (failed || has_side_effects(group, trial.measured))) return split(group);
    if (failed) {
      attempts_[group.front()].verdict = trial.failure;
      attempts_[group.front()].reason = trial.reason;
      return;
    }
    Selection winners;
    for (const std::size_t index : group) {
      attempts_[index].verdict = judge(attempts_[index], trial.measured, group.size() == 1);
      if (attempts_[index].verdict == Verdict::kept) winners.push_back(index);
    }
    if (winners == group) {
      found_.kept.insert(found_.kept.end(), group.begin(), group.end());
      discount_second_choices(trial.measured);
      found_.measured = std::move(trial.measured);
    } else if (!winners.empty()) {
      queue_.push_back(winners);
    }
  }

  std::vector<Attempt>& attempts_;
  const Experiments& experiments_;
  Found found_;
  std::deque<Selection> queue_;
};

}  // namespace

Found search(std::vector<Attempt>& attempts, const MeasuredBuild& unedited, const Experiments& experiments) {
  return Search(attempts, unedited, experiments).run();
}

}  // namespace coalesce
