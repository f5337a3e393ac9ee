#include "fix/measured_build.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/access/behaviour.hpp"
#include "analysis/analyse.hpp"
#include "analysis/results/diff.hpp"
#include "compare/noise.hpp"

namespace coalesce {
namespace {

// The kernels that a filter leaves out can be slowed too.
constexpr const char* unselected_kernels = "(the kernels not selected)";

std::optional<double> predicted_traffic(const KernelResult& kernel) {
  if (!kernel.engine) return std::nullopt;
  std::uint64_t traffic = kernel.shared.wavefronts.value_or(0) + kernel.local.sectors.value_or(0);
  for (const AccessKind kind : all_kinds) {
    const Figure& figure = kernel.global[kind];
    if (figure.occurs && !figure.sectors) return std::nullopt;
    traffic += figure.sectors.value_or(0);
  }
  return static_cast<double>(traffic);
}

RunResult with_labels_of(const RunResult* namesakes, RunResult run) {
  if (namesakes == nullptr) return run;
  for (const KernelPair& pair : compare(*namesakes, run).pairs) {
    if (pair.after == nullptr) continue;
    std::string& label = run.kernels[static_cast<std::size_t>(pair.after - run.kernels.data())].label;
    if (pair.before != nullptr) label = pair.before->label;
    while (pair.before == nullptr && std::ranges::count(namesakes->kernels, label, &KernelResult::label) > 0)
      label += " (new)";
  }
  return run;
}

double launches_of(const MeasuredBuild& build, const std::string& label) {
  const KernelResult* kernel = build.kernel(label);
  return kernel == nullptr ? 1 : std::max(static_cast<double>(kernel->launches), 1.0);
}

bool has_new_kernels(const MeasuredBuild& before, const MeasuredBuild& after) {
  return kernels_of_both(before, after).size() > before.kernels().size();
}

bool lacks(const MeasuredBuild& build, const std::string& label) {
  return build.kernel(label) == nullptr && !build.knows_cost_of(label);
}

std::vector<double> totals_with(const MeasuredBuild& build, const Labels& kernels,
                                const std::function<double(const std::string&)>& launches) {
  std::vector<double> totals(build.costs.size());
  for (const std::string& label : kernels) {
    if (!build.knows_cost_of(label)) continue;
    const double count = launches(label);
    for (std::size_t run = 0; run < totals.size(); ++run) totals[run] += count * build.costs[run].at(label);
  }
  return totals;
}

// Another process on the GPU can only slow a run, so the quickest runs say most. If the five quickest of all
// are one build's, chance would do that at most once in 32 times.
std::optional<CostChange> change_of_quickest(std::vector<double> before, std::vector<double> after) {
  constexpr std::size_t quickest = 5;
  const std::size_t runs = std::min(before.size(), after.size());
  if (runs < quickest) return std::nullopt;
  for (std::vector<double>* times : {&before, &after}) {
    times->resize(runs);  // The build with more runs would have more luck.
    std::ranges::sort(*times);
    times->resize(quickest);
  }
  if (after.back() >= before.front() && before.back() >= after.front()) return std::nullopt;
  return CostChange{{median_of(before), median_of(after)}, least_gain * median_of(before)};
}

// Another process's turn on the GPU lands in the odd timed launch, which then stands for many untimed ones.
// The first launches stand only for themselves, so their page faults stay.
Recording without_interruptions(Recording timed) {
  constexpr std::uint64_t usual_for_each_odd_one = 20;
  constexpr double shortest_turn_seconds = 100e-6, least_ratio = 3;
  for (Kernel& kernel : timed.kernels) {
    for (LaunchGroup& odd : kernel.groups) {
      const auto usual = std::ranges::find_if(kernel.groups, [&](const LaunchGroup& each) {
        return each.family == odd.family && each.scalars == odd.scalars && each.grid == odd.grid &&
               each.timed >= usual_for_each_odd_one * odd.timed &&
               odd.seconds > std::max(least_ratio * each.seconds, each.seconds + shortest_turn_seconds);
      });
      if (odd.timed > 0 && odd.launches > odd.timed && usual != kernel.groups.end())
        odd.seconds = usual->seconds;
    }
  }
  return timed;
}

// A launch loses its time if the driver is slow to queue it, as when it first prepares for printf.
void borrow_missing_times(MeasuredBuild& build) {
  for (const auto& [label, runs] : build.untimed_in) {
    std::vector<double> known;
    for (std::size_t run = 0; run < build.costs.size(); ++run) {
      if (!runs.contains(run) && build.costs[run].contains(label))
        known.push_back(build.costs[run].at(label));
    }
    const KernelResult* profiled = build.kernel(label);
    if (known.empty() && profiled != nullptr && profiled->seconds) known.push_back(*profiled->seconds);
    if (known.empty()) continue;
    for (const std::size_t run : runs) build.costs[run][label] = median_of(known);
  }
}

}  // namespace

void MeasuredBuild::take_profile(Recording profile) {
  recording = std::move(profile);
  run = with_labels_of(namesakes.get(), analyse(recording));
  is_predicted = !recording.exit_status;
  if (!is_predicted) return borrow_missing_times(*this);
  auto& of_run = costs.emplace_back();
  for (const KernelResult& kernel : run.kernels) {
    if (const auto traffic = predicted_traffic(kernel)) of_run[kernel.label] = *traffic;
  }
}

void MeasuredBuild::add_times(const Recording& timed, double whole_seconds) {
  run_seconds.push_back(whole_seconds);
  auto& of_run = costs.emplace_back();
  RunResult analysed = with_labels_of(namesakes.get(), analyse(without_interruptions(timed)));
  for (const KernelResult& kernel : analysed.kernels) {
    if (kernel.seconds) of_run[kernel.label] = *kernel.seconds;
    if (!kernel.seconds && kernel.untimed_seconds.most > 0) untimed_in[kernel.label].insert(costs.size() - 1);
  }
  if (timed.unselected_seconds > 0) of_run[unselected_kernels] = timed.unselected_seconds;
  if (run.kernels.empty()) run = std::move(analysed);
  borrow_missing_times(*this);
}

bool MeasuredBuild::needs_profile() const {
  return std::ranges::any_of(untimed_in, [&](const auto& each) { return !knows_cost_of(each.first); });
}

std::vector<double> MeasuredBuild::totals_of(const Labels& kernels) const {
  return totals_with(*this, kernels, [&](const std::string& label) { return launches_of(*this, label); });
}

bool MeasuredBuild::has_settled() const {
  const std::vector<double> totals = totals_of(kernels());
  // A large change needs less precision, though the next edit is still measured against this build.
  constexpr double coarsest = 0.03, share_of_change = 0.05;
  const double change = cost_to_beat ? std::abs(*cost_to_beat / median_of(totals) - 1) : 0;
  return has_noise_settled(totals, std::max(least_gain / 2, std::min(coarsest, share_of_change * change)));
}

const KernelResult* MeasuredBuild::kernel(const std::string& label) const {
  const auto found = std::ranges::find(run.kernels, label, &KernelResult::label);
  return found != run.kernels.end() ? &*found : nullptr;
}

bool MeasuredBuild::knows_cost_of(const std::string& kernel) const {
  return !costs.empty() &&
         std::ranges::all_of(costs, [&](const auto& of_run) { return of_run.contains(kernel); });
}

bool MeasuredBuild::can_judge(const Fix& fix, const std::string& kernel) const {
  if (!knows_cost_of(kernel)) return false;
  if (!is_predicted) return true;
  const KernelResult& result = *std::ranges::find(run.kernels, kernel, &KernelResult::label);
  const MemorySpace space = behaviour_of(fix).space;
  if (space == MemorySpace::local) return result.local.sectors.has_value();
  return space != MemorySpace::shared || result.shared.wavefronts;
}

Labels MeasuredBuild::kernels() const {
  Labels labels;
  for (const KernelResult& kernel : run.kernels) labels.insert(kernel.label);
  if (knows_cost_of(unselected_kernels)) labels.insert(unselected_kernels);
  return labels;
}

std::set<std::string> MeasuredBuild::names_of(const Labels& kernels) const {
  std::set<std::string> names;
  for (const KernelResult& kernel : run.kernels) {
    if (kernels.contains(kernel.label)) names.insert(kernel.name);
  }
  return names;
}

Labels kernels_of_both(const MeasuredBuild& before, const MeasuredBuild& after) {
  Labels labels = before.kernels();
  labels.merge(after.kernels());
  return labels;
}

bool lost_sight_of(const std::string& kernel, const MeasuredBuild& before, const MeasuredBuild& after) {
  if (lacks(before, kernel)) return !lacks(after, kernel) && !after.knows_cost_of(kernel);
  if (!before.knows_cost_of(kernel)) return false;
  // A new kernel may have taken over its work.
  if (!after.knows_cost_of(kernel)) return !lacks(after, kernel) || !has_new_kernels(before, after);
  if (!after.is_predicted) return false;
  const KernelResult& earlier = *std::ranges::find(before.run.kernels, kernel, &KernelResult::label);
  const KernelResult& later = *std::ranges::find(after.run.kernels, kernel, &KernelResult::label);
  return (earlier.shared.wavefronts && !later.shared.wavefronts) ||
         (earlier.local.sectors && !later.local.sectors);
}

CostChange change_between(const std::vector<double>& before, const std::vector<double>& after) {
  return {
      {median_of(before), median_of(after)},
      std::max(std::hypot(uncertainty_of(before), uncertainty_of(after)), least_gain * median_of(before))};
}

CostChange cost_change(const MeasuredBuild& before, const MeasuredBuild& after, const Labels& kernels) {
  Labels known = kernels;
  const auto is_unknown = [](const MeasuredBuild& build, const std::string& label) {
    return !lacks(build, label) && !build.knows_cost_of(label);
  };
  std::erase_if(
      known, [&](const std::string& label) { return is_unknown(before, label) || is_unknown(after, label); });
  const bool may_share_work = has_new_kernels(before, after);
  const auto launches_after = [&](const std::string& label) {
    const double own = launches_of(after, label), earlier = launches_of(before, label);
    if (!after.keeps_launches || lacks(before, label)) return own;
    return may_share_work ? std::min(own, earlier) : earlier;
  };
  const std::vector<double> earlier = before.totals_of(known),
                            later = totals_with(after, known, launches_after);
  const CostChange change = change_between(earlier, later);
  return change.fell() || change.rose() ? change : change_of_quickest(earlier, later).value_or(change);
}

}  // namespace coalesce
