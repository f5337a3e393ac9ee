#include "fix/candidates.hpp"

#include <algorithm>

#include "analysis/access/behaviour.hpp"
#include "fix/efficiency.hpp"

namespace coalesce {
namespace {

KernelForecast forecast_of(const std::vector<EfficiencyChange>& changes, const Gain& gain) {
  return {.changes = changes,
          .speed_up = gain.verdict == Gain::Verdict::none ? gain.speed_up.value_or(1) : gain.speed_up};
}

void add_choice(std::vector<Attempt>& all, const RunResult& run, const Edit& edit, bool is_second) {
  const auto advice_of = [&](const Finding& finding) {
    return is_second ? finding.further.value() : finding.advice;
  };
  const Advice lead = advice_of(run[edit.findings.front()]);
  auto known = std::ranges::find_if(
      all, [&](const Attempt& each) { return common::is_same_edit(each.advice.fix, lead.fix); });
  if (known == all.end()) known = all.insert(all.end(), {.advice = lead, .is_second_choice = is_second});
  for (const FindingIndex& index : edit.findings) {
    const std::string& label = run.kernels[index.kernel].label;
    const Advice advice = advice_of(run[index]);
    common::absorb(known->advice.fix, advice.fix);
    known->kernels.insert(label);
    KernelForecast& forecast = known->forecasts[label] = forecast_of(advice.changes, advice.gain);
    if (behaviour_of(advice.fix).space == MemorySpace::shared)
      forecast.wavefronts_saved = run[index].waste_share;
  }
  if (is_second) return;
  for (const SideEffect& effect : edit.side_effects) {
    known->bystanders.insert(run.kernels[effect.kernel].label);
    known->forecasts.emplace(run.kernels[effect.kernel].label, forecast_of(effect.changes, effect.gain));
  }
}

// Both need the time of every kernel that the edit reaches.
void weigh_by_time(Attempt& attempt, const RunResult& run) {
  const Labels reach = attempt.reach();
  double share = 0, share_after = 0;
  bool is_forecast = true;
  for (const KernelResult& kernel : run.kernels) {
    if (!reach.contains(kernel.label)) continue;
    if (!kernel.time_share) return;
    const std::optional<double> speed_up = attempt.forecasts[kernel.label].speed_up;
    is_forecast = is_forecast && speed_up;
    share += *kernel.time_share;
    share_after += *kernel.time_share / speed_up.value_or(1);
  }
  if (is_forecast && share_after > 0) attempt.predicted_speed_up = share / share_after;
  // Even if its kernels took no time at all, the run would not show it.
  if (share < least_gain) attempt.verdict = Attempt::Verdict::too_small;
}

}  // namespace

std::vector<Attempt> attempts_for(const MeasuredBuild& profile) {
  const RunResult& run = profile.run;
  std::vector<Attempt> all;
  // An edit that can be measured is tried whatever is predicted of it. Others are listed only if advised.
  for (const Edit& edit : run.edits) {
    const Fix& fix = run[edit.findings.front()].advice.fix;
    if (common::as_mechanical(fix) || edit.worth == Edit::Worth::advised) add_choice(all, run, edit, false);
  }
  for (const Edit& edit : run.edits) {
    const auto has_mechanical_second = [&](const FindingIndex& index) {
      return run[index].further && common::as_mechanical(run[index].further->fix);
    };
    if (std::ranges::all_of(edit.findings, has_mechanical_second)) add_choice(all, run, edit, true);
  }

  for (Attempt& attempt : all) {
    attempt.predicted_efficiency = efficiency_for(attempt, profile, attempt.forecasts);
    weigh_by_time(attempt, run);
    if (!common::as_mechanical(attempt.advice.fix)) attempt.verdict = Attempt::Verdict::by_hand;
  }
  return all;
}

}  // namespace coalesce
