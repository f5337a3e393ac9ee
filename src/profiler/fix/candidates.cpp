#include "fix/candidates.hpp"

#include <algorithm>

#include "analysis/access/behaviour.hpp"
#include "fix/efficiency.hpp"
#include "fixes/parts/guesses.hpp"
#include "recording/demangle.hpp"

namespace coalesce {
namespace {

using Standing = Attempt::Standing;

KernelForecast forecast_of(const std::vector<EfficiencyChange>& changes, const Gain& gain) {
  return {.changes = changes,
          .speed_up = gain.verdict == Gain::Verdict::none ? gain.speed_up.value_or(1) : gain.speed_up};
}

// An edit to the threads is made to one kernel or template, even where others share some of its lines.
bool can_serve(const Attempt& attempt, const KernelResult& kernel, const RunResult& run) {
  if (behaviour_of(attempt.advice.fix).reach != Reach::threads) return true;
  return std::ranges::all_of(run.kernels, [&](const KernelResult& other) {
    return !attempt.kernels.contains(other.label) ||
           split_signature(other.name).function == split_signature(kernel.name).function;
  });
}

Attempt& attempt_for(std::vector<Attempt>& all, const RunResult& run, const KernelResult& kernel,
                     const Advice& advice, Standing standing) {
  const auto known = std::ranges::find_if(all, [&](const Attempt& each) {
    return common::is_same_edit(each.advice.fix, advice.fix) && has_same_shape(each.advice.fix, advice.fix) &&
           can_serve(each, kernel, run);
  });
  return known != all.end() ? *known : all.emplace_back(Attempt{.advice = advice, .standing = standing});
}

// Its lines may be in a helper, whose other callers need no copy.
Advice meant_for(const KernelResult& kernel, Advice advice) {
  if (auto* copy = std::get_if<common::TransposedCopy>(&advice.fix))
    copy->kernel = split_signature(kernel.name).function;
  return advice;
}

void add_choice(std::vector<Attempt>& all, const RunResult& run, const Edit& edit, bool is_second) {
  const auto advice_of = [&](const Finding& finding) {
    return is_second ? finding.further.value() : finding.advice;
  };
  const bool is_advised = !is_second && edit.worth == Edit::Worth::advised;
  Advice lead = advice_of(run[edit.findings.front()]);
  if (edit.findings.size() == 1) lead = meant_for(run.kernels[edit.findings.front().kernel], lead);
  Attempt& attempt = attempt_for(all, run, run.kernels[edit.findings.front().kernel], lead,
                                 is_advised ? Standing::advised : Standing::offered);
  for (const FindingIndex& index : edit.findings) {
    const std::string& label = run.kernels[index.kernel].label;
    const Advice advice = advice_of(run[index]);
    common::absorb(attempt.advice.fix, advice.fix);
    attempt.kernels.insert(label);
    KernelForecast& forecast = attempt.forecasts[label] = forecast_of(advice.changes, advice.gain);
    if (behaviour_of(advice.fix).space == MemorySpace::shared)
      forecast.wavefronts_saved = run[index].waste_share;
  }
  if (is_second) return;
  for (const SideEffect& effect : edit.side_effects) {
    attempt.bystanders.insert(run.kernels[effect.kernel].label);
    attempt.forecasts.emplace(run.kernels[effect.kernel].label, forecast_of(effect.changes, effect.gain));
  }
}

// A prefetch for one kernel moves the page faults of others, so there is one attempt for all of them.
void guess_a_prefetch(std::vector<Attempt>& all, const MeasuredBuild& profile) {
  if (std::ranges::any_of(all, is_prefetch)) return;
  Attempt attempt{.advice = {common::KeepOnDevice{}}, .standing = Standing::guessed};
  for (const KernelResult& kernel : profile.run.kernels) {
    if (const auto guess = prefetch_guess_for(profile.recording.kernels.at(kernel.first_seen))) {
      common::absorb(attempt.advice.fix, guess->fix);
      attempt.kernels.insert(kernel.label);
    }
  }
  if (!attempt.kernels.empty()) all.push_back(std::move(attempt));
}

std::vector<Edit> edits_to_attempt(const RunResult& run) {
  std::vector<Edit> all;
  for (const Edit& edit : run.edits) {
    const Fix& fix = run[edit.findings.front()].advice.fix;
    if (behaviour_of(fix).reach != Reach::threads || !common::as_mechanical(fix)) {
      all.push_back(edit);
      continue;
    }
    std::map<std::size_t, std::vector<FindingIndex>> by_kernel;
    for (const FindingIndex& index : edit.findings) by_kernel[index.kernel].push_back(index);
    for (auto& [kernel, findings] : by_kernel) all.emplace_back(edit).findings = std::move(findings);
  }
  return all;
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
  // Even if its kernels took no time at all, the run would not show it. A guess must have more to win.
  if (share < (attempt.standing == Standing::guessed ? 2 : 1) * least_gain)
    attempt.verdict = Attempt::Verdict::too_small;
}

}  // namespace

bool is_prefetch(const Attempt& attempt) {
  const auto* kept = std::get_if<common::KeepOnDevice>(&attempt.advice.fix);
  return kept != nullptr && !kept->by_copies;
}

bool has_same_shape(const Fix& a, const Fix& b) {
  const auto *block = common::part_of<common::WidenBlock>(a), *other = common::part_of<common::WidenBlock>(b);
  if (block != nullptr && other != nullptr)
    return block->block_x == other->block_x && block->block_y == other->block_y;
  const auto* held = common::part_of<common::HoldInRegisters>(a);
  if (const auto* too = common::part_of<common::HoldInRegisters>(b); held != nullptr && too != nullptr)
    return held->keeps_order == too->keeps_order;
  const auto* kept = common::part_of<common::KeepOnDevice>(a);
  if (const auto* too = common::part_of<common::KeepOnDevice>(b); kept != nullptr && too != nullptr)
    return kept->by_copies == too->by_copies;
  const auto* copy = common::part_of<common::TransposedCopy>(a);
  if (const auto* too = common::part_of<common::TransposedCopy>(b);
      copy != nullptr && too != nullptr && copy->kernel != too->kernel)
    return false;
  return common::part_of<common::OnRows>(a) == nullptr || common::size_in(a) == common::size_in(b);
}

std::vector<Attempt> attempts_for(const MeasuredBuild& profile) {
  const RunResult& run = profile.run;
  const std::vector<Edit> edits = edits_to_attempt(run);
  std::vector<Attempt> all;
  // An edit that can be measured is tried whatever is predicted of it. Others are listed only if advised.
  for (const Edit& edit : edits) {
    const Fix& fix = run[edit.findings.front()].advice.fix;
    if (common::as_mechanical(fix) || edit.worth == Edit::Worth::advised) add_choice(all, run, edit, false);
  }
  for (const Edit& edit : edits) {
    const auto has_mechanical_second = [&](const FindingIndex& index) {
      const std::optional<Advice>&second = run[index].further, &lead = run[edit.findings.front()].further;
      return second && lead && second->fix.index() == lead->fix.index() && common::as_mechanical(second->fix);
    };
    if (std::ranges::all_of(edit.findings, has_mechanical_second)) add_choice(all, run, edit, true);
  }
  for (Attempt& attempt : all)
    attempt.predicted_efficiency = efficiency_for(attempt, profile, attempt.forecasts);

  for (const KernelResult& kernel : run.kernels) {
    std::vector<Advice> guesses = guesses_for(kernel.findings);
    std::ranges::move(launch_guesses_for(kernel, profile.recording), std::back_inserter(guesses));
    for (const Advice& guess : guesses) {
      Attempt& attempt = attempt_for(all, run, kernel, meant_for(kernel, guess), Standing::guessed);
      if (!attempt.kernels.insert(kernel.label).second) continue;
      common::absorb(attempt.advice.fix, guess.fix);
      attempt.predicted_efficiency.reset();
    }
  }
  guess_a_prefetch(all, profile);
  for (Attempt& attempt : all) {
    weigh_by_time(attempt, run);
    if (!common::as_mechanical(attempt.advice.fix)) attempt.verdict = Attempt::Verdict::by_hand;
  }
  return all;
}

}  // namespace coalesce
