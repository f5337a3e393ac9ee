#include "analysis/analyse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/edits/edits.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/merge/ranks.hpp"
#include "analysis/notes.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/results/labels.hpp"
#include "analysis/results/like_launches.hpp"
#include "analysis/results/space_figures.hpp"
#include "analysis/results/times.hpp"
#include "analysis/source/read_source.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

double over_the_run(const KernelResult& kernel, double per_launch) {
  return per_launch * static_cast<double>(std::max<std::uint64_t>(kernel.launches, 1));
}

void rank(RunResult& run) {
  std::ranges::stable_sort(run.kernels, std::greater(), [](const KernelResult& kernel) {
    return std::tuple(total_seconds(kernel),
                      over_the_run(kernel, kernel.waste_bytes.value_or(Bounds{}).least),
                      kernel.waste_share.value_or(Bounds{}).least, kernel.engine.has_value());
  });
}

// Arithmetic is a limit only if it leaves the SMs little time to spare.
Remark shown_limit(const Evidence& launch) {
  constexpr double least_limiting_share = 0.7;
  Remark limit = limit_of({launch});
  const auto now = limit.kind == RemarkKind::arithmetic_bound || limit.kind == RemarkKind::few_warps
                       ? pressure_of(launch)
                       : std::nullopt;
  if (!now) return limit;
  const double share = now->share(Limit::arithmetic);
  if (share >= least_limiting_share) return remark(RemarkKind::arithmetic_bound);
  return limit.kind == RemarkKind::few_warps ? limit : remark(RemarkKind::issues_instructions, 100 * share);
}

// Of a kernel's shapes, the one that takes most of its time speaks for it.
void add_limits(const std::vector<Evidence>& launches, RunResult& run) {
  constexpr double costly_share = 0.15, judged_share = 0.85;
  std::set<const KernelResult*> advised;
  for (const Edit& edit : run.edits) {
    if (edit.worth != Edit::Worth::advised) continue;
    for (const FindingIndex& index : edit.findings) advised.insert(&run.kernels[index.kernel]);
  }
  double share_so_far = 0;
  for (KernelResult& kernel : run.kernels) {
    // To say that no edit pays, the limits of nearly all of the time must be known.
    const bool is_needed = share_so_far == 0 || (advised.empty() && share_so_far < judged_share);
    share_so_far += kernel.time_share.value_or(0);
    if (!kernel.time_share || (kernel.time_share < costly_share && !is_needed) || kernel.share_is_bound ||
        advised.contains(&kernel) || kernel.verdict)
      continue;
    const auto main = std::ranges::max_element(launches, {}, [&](const Evidence& launch) {
      return launch.kernel_index == kernel.first_seen ? launch.part_of_kernel : -1;
    });
    if (main == launches.end() || main->kernel_index != kernel.first_seen) continue;
    const Remark limit = shown_limit(*main);
    // Of a library's launch, the caller can change only how much work there is to share out.
    if (main->origin.has_users_code() || leaves_gpu_idle(limit)) kernel.limit = limit;
    constexpr double least_line_share = 0.15;
    const bool issues = limit.kind == RemarkKind::arithmetic_bound ||
                        limit.kind == RemarkKind::issues_instructions ||
                        limit.kind == RemarkKind::few_warps || leaves_gpu_idle(limit);
    if (issues && !main->line_costs.empty() && main->line_costs.front().share >= least_line_share) {
      kernel.costliest_line = main->line_costs.front().source;
      kernel.costliest_line_share = main->line_costs.front().share;
    }
    if (const auto loop = std::ranges::find_if(main->loops, &BusyLoop::is_innermost);
        loop != main->loops.end() && 2 * loop->share > 1)
      kernel.busiest_loop = loop->counter.source;
  }
}

void add_callers(const std::vector<Evidence>& launches, KernelResult& kernel) {
  for (const Evidence& launch : launches) {
    if (launch.kernel_index != kernel.first_seen || !launch.script) continue;
    const auto known = std::ranges::find(kernel.callers, launch.script->identity,
                                         [](const Caller& caller) { return caller.call.identity; });
    (known != kernel.callers.end() ? *known : kernel.callers.emplace_back(Caller{*launch.script}))
        .part_of_kernel += launch.part_of_kernel;
  }
  std::ranges::stable_sort(kernel.callers, std::greater(), &Caller::part_of_kernel);
}

}  // namespace

RunResult analyse(const Recording& observed) {
  Recording recording = with_source_read(observed);
  for (Kernel& kernel : recording.kernels) pool_like_launches(kernel);
  RunResult run{.command = fmt::format("{}", fmt::join(recording.command, " ")),
                .exit_status = recording.exit_status,
                .partial = recording.partial,
                .failures = recording.failures,
                .recorded_notes = recording.notes,
                .rank = recording.rank,
                .merged_ranks = recording.merged_ranks};
  for (const Device& device : recording.devices) add_unique(run.devices, device.name);

  std::vector<KernelNames> names = name_kernels(recording.kernels);
  std::vector<Evidence> launches = evidence_in(recording);
  std::vector<Fault> faults;
  for (Evidence& launch : launches) add_faults(launch, faults);
  std::vector<double> unexplained_shares(recording.kernels.size());
  for (const Evidence& launch : launches)
    unexplained_shares[launch.kernel_index] =
        std::max(unexplained_shares[launch.kernel_index], launch.unexplained_share);
  std::set<std::size_t> explained_kernels;
  for (const Fault& fault : faults) {
    if (fault.waste > 0) explained_kernels.insert(fault.launch->kernel_index);
  }

  for (std::size_t i = 0; i < recording.kernels.size(); ++i) {
    const Kernel& kernel = recording.kernels[i];
    if (!kernel.is_worth_listing()) continue;
    KernelResult result{.symbol = kernel.symbol,
                        .name = std::move(names[i].name),
                        .label = std::move(names[i].label),
                        .identity = std::move(names[i].identity),
                        .first_seen = i,
                        .launches = kernel.launches,
                        .debug_build = kernel.debug_build,
                        .library = std::string(origin_of(kernel).library)};
    for (const std::string& why : kernel.unmeasured)
      result.unmeasured.push_back(remark(RemarkKind::recorded, why));
    if (!kernel.has_samples() && result.unmeasured.empty())
      result.unmeasured.push_back(remark(RemarkKind::no_launch_due));
    add_figures(kernel, result);
    add_time(recording, kernel, result);
    add_space_figures(kernel, result);
    result.has_types = !kernel.parameters.empty();
    if (!explained_kernels.contains(i)) result.verdict = verdict_of(kernel, result);
    add_kernel_notes(kernel, unexplained_shares[i], result);
    add_callers(launches, result);
    if (kernel.ranks) add_rank_figures(*kernel.ranks, result);
    run.kernels.push_back(std::move(result));
  }
  add_shares(recording, run);
  rank(run);
  plan_edits(launches, faults, run);
  add_limits(launches, run);
  add_hints(recording, run);
  return run;
}

}  // namespace coalesce
