#include "fix/measured_build.hpp"

#include <algorithm>

#include "analysis/access/behaviour.hpp"
#include "analysis/analyse.hpp"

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

std::vector<double> sorted_totals(const MeasuredBuild& measured,
                                  const std::map<std::string, double>& launches) {
  std::vector<double> totals;
  for (const auto& costs : measured.costs) {
    double& total = totals.emplace_back();
    for (const auto& [kernel, count] : launches) total += count * costs.at(kernel);
  }
  std::ranges::sort(totals);
  return totals;
}

double median_of(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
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
  for (const KernelResult& kernel : analyse(timed).kernels) {
    if (kernel.seconds) of_run[kernel.label] = *kernel.seconds;
  }
  if (timed.unselected_seconds > 0) of_run[unselected_kernels] = timed.unselected_seconds;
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

bool lost_sight_of(const std::string& kernel, const MeasuredBuild& before, const MeasuredBuild& after) {
  if (!before.knows_cost_of(kernel)) return false;
  if (!after.knows_cost_of(kernel)) return true;
  if (!after.is_predicted) return false;
  const KernelResult& earlier = *std::ranges::find(before.run.kernels, kernel, &KernelResult::label);
  const KernelResult& later = *std::ranges::find(after.run.kernels, kernel, &KernelResult::label);
  return (earlier.shared.wavefronts && !later.shared.wavefronts) ||
         (earlier.local.sectors && !later.local.sectors);
}

CostChange cost_change(const MeasuredBuild& before, const MeasuredBuild& after, const Labels& kernels) {
  std::map<std::string, double> launches;
  for (const std::string& label : kernels) {
    if (!before.knows_cost_of(label) || !after.knows_cost_of(label)) continue;
    const auto kernel = std::ranges::find(before.run.kernels, label, &KernelResult::label);
    launches[label] =
        kernel == before.run.kernels.end() ? 1 : std::max(static_cast<double>(kernel->launches), 1.0);
  }
  const std::vector<double> earlier = sorted_totals(before, launches), later = sorted_totals(after, launches);
  return {{median_of(earlier), median_of(later)},
          std::max({earlier.back() - earlier.front(), later.back() - later.front(),
                    least_gain * median_of(earlier)})};
}

}  // namespace coalesce
