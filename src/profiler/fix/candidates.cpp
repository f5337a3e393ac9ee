#include "fix/candidates.hpp"

#include <algorithm>

#include "common/mechanical_fix.hpp"
#include "fix/efficiency.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

struct Candidate {
  Attempt attempt;
  Forecasts forecasts;
};

KernelForecast forecast_of(const std::vector<EfficiencyChange>& changes, const Gain& gain) {
  return {.changes = changes,
          .speed_up = gain.verdict == Gain::Verdict::none ? gain.speed_up.value_or(1) : gain.speed_up};
}

// A struct or a variable is edited once for all kernels. Other edits are to a kernel's own lines.
bool is_same_edit(const Fix& a, const Fix& b) {
  if (a.kind != b.kind || a.type != b.type || a.definition != b.definition || a.variable != b.variable)
    return false;
  const bool is_named = common::edits_a_type(a.kind) ? !a.type.empty() : !a.variable.empty();
  return is_named || a.accesses == b.accesses;
}

// Only the lines that alignment alone would not mend are rewritten.
void add_lines(Fix& fix, const Fix& more) {
  if (more.moves_whole && !fix.moves_whole) fix.accesses.clear();
  if (more.moves_whole || !fix.moves_whole) {
    for (const common::SourceLine& line : more.accesses) add_unique(fix.accesses, line);
  }
  fix.moves_whole |= more.moves_whole;
}

void add_choice(std::vector<Candidate>& all, const RunResult& run, const Edit& edit, bool is_second) {
  const auto advice_of = [&](const Finding& finding) {
    return is_second ? finding.further.value() : finding.advice;
  };
  const Advice lead = advice_of(run[edit.findings.front()]);
  auto known = std::ranges::find_if(
      all, [&](const Candidate& each) { return is_same_edit(each.attempt.advice.fix, lead.fix); });
  if (known == all.end())
    known = all.insert(all.end(), Candidate{{.advice = lead, .is_second_choice = is_second}});
  for (const FindingIndex& index : edit.findings) {
    const std::string& label = run.kernels[index.kernel].label;
    const Advice advice = advice_of(run[index]);
    add_lines(known->attempt.advice.fix, advice.fix);
    known->attempt.kernels.insert(label);
    KernelForecast& forecast = known->forecasts[label] = forecast_of(advice.changes, advice.gain);
    if (advice.fix.kind == FixKind::pad_rows) forecast.wavefronts_saved = run[index].waste_share;
  }
  if (is_second) return;
  for (const SideEffect& effect : edit.side_effects) {
    known->attempt.bystanders.insert(run.kernels[effect.kernel].label);
    known->forecasts.emplace(run.kernels[effect.kernel].label, forecast_of(effect.changes, effect.gain));
  }
}

// Both need the time of every kernel that the edit reaches.
void weigh_by_time(Candidate& candidate, const RunResult& run) {
  Attempt& attempt = candidate.attempt;
  const Labels reach = attempt.reach();
  double share = 0, share_after = 0;
  bool is_forecast = true;
  for (const KernelResult& kernel : run.kernels) {
    if (!reach.contains(kernel.label)) continue;
    if (!kernel.time_share) return;
    const std::optional<double> speed_up = candidate.forecasts[kernel.label].speed_up;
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
  std::vector<Candidate> all;
  // An edit that can be measured is tried whatever is predicted of it. Others are listed only if advised.
  for (const Edit& edit : run.edits) {
    const FixKind kind = run[edit.findings.front()].advice.fix.kind;
    if (common::is_mechanical(kind) || edit.worth == Edit::Worth::advised) add_choice(all, run, edit, false);
  }
  for (const Edit& edit : run.edits) {
    const auto has_mechanical_second = [&](const FindingIndex& index) {
      return run[index].further && common::is_mechanical(run[index].further->fix.kind);
    };
    if (std::ranges::all_of(edit.findings, has_mechanical_second)) add_choice(all, run, edit, true);
  }

  std::vector<Attempt> attempts;
  for (Candidate& candidate : all) {
    Attempt& attempt = candidate.attempt;
    attempt.predicted_efficiency = efficiency_for(attempt, profile, candidate.forecasts);
    weigh_by_time(candidate, run);
    if (!common::is_mechanical(attempt.advice.fix.kind)) attempt.verdict = Attempt::Verdict::by_hand;
    attempts.push_back(std::move(attempt));
  }
  return attempts;
}

}  // namespace coalesce
