#include "analysis/analyse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/causes/findings.hpp"
#include "analysis/merge/ranks.hpp"
#include "analysis/notes.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/results/labels.hpp"
#include "analysis/results/times.hpp"
#include "analysis/shared_data.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

bool same_finding(const Finding& first, const Finding& second) {
  return first.cause == second.cause && first.sites.front().source == second.sites.front().source &&
         first.sites.front().offset == second.sites.front().offset;
}

// Each launch shape is diagnosed; a finding that several share is kept from the one that wastes most.
KernelFindings findings_over_shapes(const Recording& recording, const Kernel& kernel) {
  KernelFindings all;
  std::set<std::tuple<std::optional<Dim3>, Dim3, std::optional<std::uint32_t>>> shapes;
  for (const AccessProfile* profile : best_profiles(kernel)) {
    if (kernel.debug_build || profile->debug_build ||
        !shapes.emplace(profile->launch.grid, profile->launch.block, profile->launch.group).second)
      continue;
    KernelFindings found = find_causes(recording, kernel, *profile);
    all.used.types.merge(found.used.types);
    all.used.allocations.merge(found.used.allocations);
    all.unexplained_share = std::max(all.unexplained_share, found.unexplained_share);
    for (Finding& finding : found.findings) {
      const auto twin = std::ranges::find_if(
          all.findings, [&](const Finding& kept) { return same_finding(kept, finding); });
      if (twin == all.findings.end()) {
        all.findings.push_back(std::move(finding));
      } else if (finding.waste_bytes > twin->waste_bytes) {
        *twin = std::move(finding);
      }
    }
  }
  return all;
}

double total_seconds(const KernelResult& kernel) {
  return kernel.seconds.value_or(0) * static_cast<double>(kernel.launches);
}

double over_the_run(const KernelResult& kernel, double per_launch) {
  return per_launch * static_cast<double>(std::max<std::uint64_t>(kernel.launches, 1));
}

void rank(RunResult& run) {
  std::ranges::stable_sort(run.kernels, std::greater(), [](const KernelResult& kernel) {
    return std::tuple(total_seconds(kernel),
                      over_the_run(kernel, kernel.waste_bytes.value_or(Bounds{}).least),
                      kernel.waste_share.value_or(Bounds{}).least, kernel.engine.has_value());
  });
  for (std::size_t k = 0; k < run.kernels.size(); ++k) {
    for (std::size_t f = 0; f < run.kernels[k].findings.size(); ++f) run.ranking.push_back({k, f});
  }
  std::ranges::stable_sort(run.ranking, std::greater(), [&](const FindingIndex& index) {
    const KernelResult& kernel = run.kernels[index.kernel];
    const Finding& finding = kernel.findings[index.finding];
    return std::tuple(finding.advice.gain.seconds_saved.value_or(0),
                      over_the_run(kernel, finding.waste_bytes.value_or(0)), finding.waste_share);
  });
}

}  // namespace

RunResult analyse(const Recording& recording) {
  RunResult run{.command = fmt::format("{}", fmt::join(recording.command, " ")),
                .exit_status = recording.exit_status,
                .partial = recording.partial,
                .failures = recording.failures,
                .recorded_notes = recording.notes,
                .rank = recording.rank,
                .merged_ranks = recording.merged_ranks};
  for (const Device& device : recording.devices) add_unique(run.devices, device.name);

  std::vector<KernelNames> names = name_kernels(recording.kernels);
  std::vector<KernelFindings> found;
  for (std::size_t i = 0; i < recording.kernels.size(); ++i) {
    const Kernel& kernel = recording.kernels[i];
    if (!kernel.is_worth_listing()) continue;
    KernelResult result{.symbol = kernel.symbol,
                        .name = std::move(names[i].name),
                        .label = std::move(names[i].label),
                        .identity = std::move(names[i].identity),
                        .first_seen = i,
                        .launches = kernel.launches,
                        .debug_build = kernel.debug_build};
    for (const std::string& why : kernel.unmeasured)
      result.unmeasured.push_back(remark(RemarkKind::recorded, why));
    if (!kernel.has_samples() && result.unmeasured.empty())
      result.unmeasured.push_back(remark(RemarkKind::no_launch_due));
    add_figures(kernel, result);
    add_time(recording, kernel, result);
    found.push_back(findings_over_shapes(recording, kernel));
    result.findings = std::move(found.back().findings);
    result.verdict = verdict_of(kernel, result);
    add_kernel_notes(kernel, found.back(), result);
    if (kernel.ranks) add_rank_figures(*kernel.ranks, result);
    run.kernels.push_back(std::move(result));
  }
  add_shared_data(run.kernels, found);
  add_shares(recording, run);
  rank(run);
  add_hints(recording, run);
  return run;
}

}  // namespace coalesce
