#include "fix/measured_build.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/access/behaviour.hpp"
#include "analysis/analyse.hpp"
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

// With the launches that the kernels have in `counted`.
std::vector<double> totals_with_launches_of(const MeasuredBuild& counted, const MeasuredBuild& measured,
                                            const Labels& kernels) {
  std::vector<double> totals(measured.costs.size());
  for (const std::string& label : kernels) {
    if (!counted.knows_cost_of(label) || !measured.knows_cost_of(label)) continue;
    const auto kernel = std::ranges::find(counted.run.kernels, label, &KernelResult::label);
    const double launches =
        kernel == counted.run.kernels.end() ? 1 : std::max(static_cast<double>(kernel->launches), 1.0);
    for (std::size_t run = 0; run < totals.size(); ++run)
      totals[run] += launches * measured.costs[run].at(label);
  }
  return totals;
}

}  // namespace

void MeasuredBuild::take_profile(Recording profile) {
  recording = std::move(profile);
  run = analyse(recording);
  is_predicted = !recording.exit_status;
  if (!is_predicted) return;
  auto& of_run = costs.emplace_back();
  for (const KernelResult& kernel : run.kernels) {
    if (const auto traffic = predicted_traffic(kernel)) of_run[kernel.label] = *traffic;
  }
}

void MeasuredBuild::add_times(const Recording& timed) {
  auto& of_run = costs.emplace_back();
  RunResult analysed = analyse(timed);
  for (const KernelResult& kernel : analysed.kernels) {
    if (kernel.seconds) of_run[kernel.label] = *kernel.seconds;
  }
  if (timed.unselected_seconds > 0) of_run[unselected_kernels] = timed.unselected_seconds;
  if (run.kernels.empty()) run = std::move(analysed);
}

std::vector<double> MeasuredBuild::totals_of(const Labels& kernels) const {
  return totals_with_launches_of(*this, *this, kernels);
}

bool MeasuredBuild::has_settled() const { return has_noise_settled(totals_of(kernels()), least_gain / 2); }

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

bool lost_sight_of(const std::string& kernel, const MeasuredBuild& before, const MeasuredBuild& after) {
  if (!before.knows_cost_of(kernel)) return false;
  if (!after.knows_cost_of(kernel)) return true;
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
  std::erase_if(known, [&](const std::string& label) { return !after.knows_cost_of(label); });
  return change_between(before.totals_of(known), totals_with_launches_of(before, after, known));
}

}  // namespace coalesce
