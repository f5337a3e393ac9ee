#include "analysis/gate/gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "analysis/gate/cause_gate.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/results/times.hpp"
#include "recording/kernel_filter.hpp"
#include "recording/unseen_kernels.hpp"

namespace coalesce {
namespace {

// Sampling moves a kernel's waste a little from run to run.
constexpr double tolerated_rise = 0.01;
constexpr double rounding_error = 1e-9;
constexpr const char* coverage_is_unknown =
    "a graph may have launched kernels that were not seen, so the coverage is unknown; --min-coverage 0 "
    "accepts that";

// Of the worst rank, so that the others cannot hide it.
std::optional<Bounds> judged_waste(const KernelResult& kernel) {
  if (kernel.debug_build) return std::nullopt;
  if (!kernel.ranks || kernel.ranks->least_waste_share.ranks == 0) return kernel.waste_share;
  return Bounds{kernel.ranks->least_waste_share.most, kernel.ranks->most_waste_share.most};
}

Remark why_no_figure(const KernelResult& kernel) {
  if (kernel.debug_build) return remark(RemarkKind::is_debug_build);
  if (!kernel.engine && !kernel.unmeasured.empty()) return kernel.unmeasured.front();
  return kernel.notes.empty() ? remark(RemarkKind::waste_unknown) : kernel.notes.front();
}

// 100 x fewest / actual sectors, rounded down so that it never seems to reach a limit that it missed.
Remark needed(const Bounds& waste) {
  const auto rounded = [](double wasted) { return std::floor(1000 * (1 - wasted) + 1e-6) / 10; };
  return remark(rounded(waste.least) == rounded(waste.most) ? RemarkKind::percent : RemarkKind::percent_range,
                rounded(waste.most), rounded(waste.least));
}

Remark on_worst_rank(const KernelResult& kernel) {
  if (!kernel.ranks) return {};
  const Spread& waste = kernel.ranks->least_waste_share;
  return waste.least < waste.most ? remark(RemarkKind::on_rank, waste.most_rank) : Remark{};
}

Judgement against_limit(const KernelResult& kernel, double percent) {
  const auto waste = judged_waste(kernel);
  if (!waste) return {&kernel, Ruling::not_judged, why_no_figure(kernel)};
  const double allowed = 1 - percent / 100 + rounding_error;
  if (waste->least <= allowed && kernel.ranks &&
      kernel.ranks->least_waste_share.ranks < kernel.ranks->ranks) {
    return {&kernel, Ruling::undecided,
            remark(RemarkKind::few_ranks, kernel.ranks->least_waste_share.ranks, kernel.ranks->ranks)};
  }
  const Ruling ruling = waste->least > allowed  ? Ruling::failed
                        : waste->most > allowed ? Ruling::undecided
                                                : Ruling::passed;
  const auto unreached = std::ranges::find(kernel.notes, RemarkKind::not_reached, &Remark::kind);
  if (ruling == Ruling::passed && unreached != kernel.notes.end())
    return {&kernel, Ruling::undecided, *unreached};
  return {&kernel, ruling, remark(RemarkKind::needs_sectors, needed(*waste), on_worst_rank(kernel))};
}

Judgement against_before(const KernelPair& pair) {
  if (pair.is_left_out)
    return {pair.after != nullptr ? pair.after : pair.before, Ruling::not_judged,
            remark(RemarkKind::left_out)};
  if (pair.after == nullptr) return {pair.before, Ruling::not_judged, remark(RemarkKind::gone)};
  if (pair.before == nullptr) return {pair.after, Ruling::not_judged, remark(RemarkKind::is_new)};
  const KernelResult& kernel = *pair.after;
  for (const AccessKind kind : all_kinds) {
    const Figure& now = kernel.global[kind];
    if (pair.before->global[kind].efficiency && now.occurs && !now.efficiency) {
      return {&kernel, Ruling::failed,
              remark(RemarkKind::figure_became_unknown, name_of(kind), why_no_figure(kernel))};
    }
  }
  const auto before = judged_waste(*pair.before);
  const auto after = judged_waste(kernel);
  if (!before)
    return {&kernel, Ruling::not_judged, remark(RemarkKind::unknown_before, why_no_figure(*pair.before))};
  if (!after)
    return {&kernel, Ruling::failed, remark(RemarkKind::waste_became_unknown, why_no_figure(kernel))};
  // Counters give a range. Adding a broadcast can raise its upper end, but never its lower.
  const bool least_rose = after->least > before->least + tolerated_rise;
  const bool most_rose = after->most > before->most + tolerated_rise;
  const Ruling ruling = least_rose && most_rose ? Ruling::failed
                        : most_rose             ? Ruling::undecided
                                                : Ruling::passed;
  return {&kernel, ruling,
          remark(RemarkKind::needed_sectors, needed(*before), needed(*after), on_worst_rank(kernel))};
}

void suppress(Gate& gate, const std::vector<Suppression>& suppressions) {
  for (const Suppression& suppression : suppressions) {
    bool is_used = false;
    for (Judgement& judgement : gate.judgements) {
      if (judgement.ruling != Ruling::failed || !suppression.matches(*judgement.kernel)) continue;
      judgement.ruling = Ruling::suppressed;
      judgement.reason = suppression.reason;
      is_used = true;
    }
    if (!is_used) gate.unused_suppressions.push_back(suppression.pattern);
  }
}

// Of the kernels that `counts` picks. `part` says how much of a judged kernel is like its samples.
template <class Weight, class Part, class Counts>
std::optional<double> judged_share(const Gate& gate, Weight weight, Part part, Counts counts) {
  double all = 0;
  double judged = 0;
  for (const Judgement& judgement : gate.judgements) {
    if (!counts(judgement)) continue;
    all += weight(*judgement.kernel);
    if (judgement.ruling != Ruling::not_judged) judged += weight(*judgement.kernel) * part(*judgement.kernel);
  }
  return all > 0 ? std::optional(judged / all) : std::nullopt;
}

template <class Counts>
std::optional<double> judged_launches(const Gate& gate, Counts counts) {
  return judged_share(
      gate, [](const KernelResult& kernel) { return static_cast<double>(kernel.launches); },
      std::mem_fn(&KernelResult::sampled_launch_share), counts);
}

template <class Counts>
std::optional<double> judged_time(const Gate& gate, Counts counts) {
  return judged_share(
      gate, total_seconds, [](const KernelResult& kernel) { return kernel.sampled_time_share.value_or(1); },
      counts);
}

// The user has left some kernels out, and one that is in only one of two runs cannot have become worse.
bool is_meant_to_be_judged(const Judgement& judgement, const GateRules& rules) {
  const KernelResult& kernel = *judgement.kernel;
  return judgement.why.kind != RemarkKind::gone && judgement.why.kind != RemarkKind::is_new &&
         std::ranges::count(kernel.unmeasured, remark(RemarkKind::recorded, std::string(excluded_by_name))) ==
             0 &&
         std::ranges::none_of(rules.suppressions,
                              [&](const Suppression& each) { return each.matches(kernel); });
}

// Where much of the time is unknown, the launches are all there is to go by. Predictions have neither.
Remark why_too_little_is_judged(const Gate& gate, const RunResult& run, const GateRules& rules) {
  if (may_lack_kernels(run.recorded_notes) && rules.least_coverage > 0)
    return remark(RemarkKind::recorded, std::string(coverage_is_unknown));
  const auto counts = [&](const Judgement& each) { return is_meant_to_be_judged(each, rules); };
  const bool lacks_times = std::ranges::any_of(gate.judgements, [&](const Judgement& each) {
    return counts(each) && each.ruling == Ruling::not_judged && each.kernel->untimed_seconds.most > 0;
  });
  const bool is_by_launches = lacks_times && (run.shares_are_bounds || !judged_time(gate, counts));
  const double percent =
      100 * (is_by_launches ? judged_launches(gate, counts) : judged_time(gate, counts)).value_or(1) +
      rounding_error;
  if (percent >= rules.least_coverage) return {};
  return remark(RemarkKind::little_judged, std::floor(percent),
                std::string(is_by_launches ? "launches" : "time"), rules.least_coverage);
}

Gate conclude(Gate gate, const RunResult& run, const GateRules& rules) {
  suppress(gate, rules.suppressions);
  gate.is_predicted = std::ranges::count(run.kernels, Engine::model, &KernelResult::engine) > 0;
  const auto every = [](const Judgement&) { return true; };
  gate.judged_launches = judged_launches(gate, every);
  // One kernel without a time leaves the whole unknown, unless it is known to be brief.
  if (run.sampled_time_share && !run.shares_are_bounds) {
    gate.judged_time = 0;
    for (const Judgement& each : gate.judgements) {
      if (each.ruling != Ruling::not_judged)
        *gate.judged_time +=
            each.kernel->time_share.value_or(0) * each.kernel->sampled_time_share.value_or(0);
    }
  } else if (std::ranges::all_of(gate.judgements,
                                 [](const Judgement& each) { return each.kernel->seconds.has_value(); })) {
    gate.judged_time = judged_time(gate, every);
  }
  if (may_lack_kernels(run.recorded_notes)) gate.judged_launches = gate.judged_time = std::nullopt;
  if (gate.judged() == 0) {
    gate.faults.push_back(remark(RemarkKind::nothing_judged));
  } else if (const Remark why = why_too_little_is_judged(gate, run, rules)) {
    gate.faults.push_back(why);
  }
  if (!run.failures.empty()) gate.faults.push_back(remark(RemarkKind::launch_failed));
  if (run.partial) {
    gate.faults.push_back(remark(RemarkKind::interrupted));
  } else if (run.exit_status.value_or(0) != 0) {
    gate.faults.push_back(remark(RemarkKind::program_failed, *run.exit_status));
  }
  return gate;
}

}  // namespace

const char* name_of(Ruling ruling) {
  constexpr std::array names{"passed", "failed", "suppressed", "undecided", "not-judged"};
  static_assert(has_row_for_each(names, Ruling::not_judged));
  return names.at(static_cast<std::size_t>(ruling));
}

std::size_t Gate::count(Ruling ruling) const {
  return static_cast<std::size_t>(std::ranges::count(judgements, ruling, &Judgement::ruling));
}

Gates judge(const RunResult& run, const GateRules& rules) {
  Gates gates;
  const auto add_gate = [&](const Remark& rule, const auto& judgement_of) {
    Gate gate{.rule = rule};
    for (const KernelResult& kernel : run.kernels) gate.judgements.push_back(judgement_of(kernel));
    gates.push_back(conclude(std::move(gate), run, rules));
  };
  if (rules.fail_below)
    add_gate(remark(RemarkKind::fail_below, *rules.fail_below),
             [&](const KernelResult& kernel) { return against_limit(kernel, *rules.fail_below); });
  if (!rules.fail_on.empty())
    add_gate(remark(RemarkKind::fail_on, fmt::to_string(fmt::join(rules.fail_on, ","))),
             [&](const KernelResult& kernel) { return against_causes(kernel, rules.fail_on); });
  return gates;
}

Gates judge(const RunDiff& diff, const GateRules& rules) {
  Gates gates = judge(*diff.after, rules);
  if (!rules.fail_on_regression) return gates;
  Gate gate{.rule = remark(RemarkKind::fail_on_regression)};
  for (const KernelPair& pair : diff.pairs) gate.judgements.push_back(against_before(pair));
  gates.push_back(conclude(std::move(gate), *diff.after, rules));
  return gates;
}

}  // namespace coalesce
