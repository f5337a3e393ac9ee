#include "analysis/analyse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "analysis/explain.hpp"
#include "analysis/figures.hpp"
#include "analysis/findings.hpp"
#include "analysis/gain.hpp"
#include "analysis/labels.hpp"
#include "analysis/ranks.hpp"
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
  std::set<std::pair<std::optional<Dim3>, Dim3>> shapes;
  for (const AccessProfile* profile : best_profiles(kernel)) {
    if (kernel.debug_build || profile->debug_build ||
        !shapes.emplace(profile->launch.grid, profile->launch.block).second)
      continue;
    KernelFindings found = find_causes(recording, kernel, *profile);
    all.used.types.merge(found.used.types);
    all.used.allocations.merge(found.used.allocations);
    all.unexplained_share = std::max(all.unexplained_share, found.unexplained_share);
    for (std::size_t i = 0; i < found.findings.size(); ++i) {
      const auto twin = std::ranges::find_if(
          all.findings, [&](const Finding& kept) { return same_finding(kept, found.findings[i]); });
      if (twin == all.findings.end()) {
        all.findings.push_back(std::move(found.findings[i]));
        all.changed.push_back(std::move(found.changed[i]));
      } else if (found.findings[i].waste_bytes > twin->waste_bytes) {
        *twin = std::move(found.findings[i]);
      }
    }
  }
  return all;
}

// What can be said of a wasteful kernel from its counters alone.
std::string verdict_of(const Kernel& kernel, const KernelResult& result) {
  if (!result.findings.empty() || result.debug_build || !result.waste_share ||
      result.waste_share->least <= negligible_waste || !result.dram_share)
    return "";
  std::string verdict =
      fmt::format("at least {:.0f}% of its sectors are wasted", 100 * result.waste_share->least);
  if (*result.dram_share < limiting_dram_share) return verdict;
  double used = 0;
  double moved = 0;
  for (const CounterSample& sample : kernel.counters) {
    if (sample.seconds == 0) continue;
    used += static_cast<double>(sample.load.bytes + sample.async_load.bytes + sample.store.bytes +
                                2 * sample.atomic.bytes);
    moved += static_cast<double>(sample.dram_bytes);
  }
  if (moved < worthwhile_speed_up * used)
    return verdict + ", but it already runs at the memory's full bandwidth: no gain expected";
  return verdict +
         fmt::format("; it runs at the memory's full bandwidth, moving {:.1f}x the bytes that it uses",
                     moved / used);
}

void add_kernel_notes(const Kernel& kernel, const KernelFindings& found, KernelResult& result) {
  for (const AccessProfile* profile : best_profiles(kernel)) {
    if (result.engine == Engine::model) {
      for (const std::string& assumption : profile->assumptions) add_unique(result.assumptions, assumption);
    }
    if (!profile->why_incomplete.empty()) add_unique(result.notes, profile->why_incomplete);
    for (const Instruction& instruction : profile->instructions) {
      if (instruction.path == AccessPath::bulk_copy)
        add_unique(result.notes, "it also makes bulk copies, which have no lanes and so no efficiency");
      if (!instruction.why_unknown.empty())
        add_unique(result.notes,
                   fmt::format("{} unknown: {}", name_of(instruction.kind), instruction.why_unknown));
    }
  }
  if (found.unexplained_share > 5 * negligible_waste) {
    result.notes.push_back(
        fmt::format("{:.0f}% of its sectors are wasted by warps whose addresses were not kept",
                    100 * found.unexplained_share));
  }
  if (!kernel.counters.empty() && !result.seconds) {
    result.notes.emplace_back("the GPU was too full to replay it, so timing it takes a second launch of the same shape");
  }
  double sampled_threads = 0;
  for (const CounterSample& sample : kernel.counters) {
    sampled_threads +=
        static_cast<double>(sample.launch.grid.value_or(Dim3{}).volume() * sample.launch.block.volume()) /
        static_cast<double>(kernel.counters.size());
  }
  const double usual_threads =
      static_cast<double>(kernel.threads) / static_cast<double>(std::max<std::uint64_t>(kernel.launches, 1));
  if (sampled_threads > 0 && usual_threads > 0 &&
      std::max(usual_threads / sampled_threads, sampled_threads / usual_threads) > 2) {
    result.notes.emplace_back("its sampled launches differ in size from the rest; -s or -c samples others");
  }
}

// Tells each change of layout which other kernels it reaches.
void add_shared_data(std::vector<KernelResult>& kernels, const std::vector<KernelFindings>& found) {
  constexpr std::size_t most_named = 4;
  std::map<std::string, std::vector<std::size_t>> users;
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    for (const std::string& type : found[k].used.types) users[type].push_back(k);
    for (const std::uint64_t allocation : found[k].used.allocations)
      users[std::to_string(allocation)].push_back(k);
  }
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    for (std::size_t f = 0; f < kernels[k].findings.size(); ++f) {
      Finding& finding = kernels[k].findings[f];
      const DataUse& changed = found[k].changed[f];
      const bool aligns = finding.cause == Cause::under_aligned;
      if ((!aligns && finding.cause != Cause::partial_struct) ||
          (changed.types.empty() && changed.allocations.empty()))
        continue;
      const auto& others = users[changed.types.empty() ? std::to_string(*changed.allocations.begin())
                                                       : *changed.types.begin()];
      std::map<std::string, std::vector<std::string>> by_effect;
      std::size_t named = 0;
      for (auto other = others.begin(); other != others.end() && named < most_named; ++other) {
        if (*other == k) continue;
        ++named;
        const bool helped = std::ranges::any_of(kernels[*other].findings, [&](const Finding& theirs) {
          return (theirs.cause == finding.cause || (!aligns && theirs.element_bytes > 0)) &&
                 theirs.element_bytes == finding.element_bytes;
        });
        by_effect[!aligns  ? (helped ? "must change too, and waste less" : "must change too")
                  : helped ? "also fixes"
                           : "also use it"]
            .push_back(kernels[*other].label);
      }
      for (const auto& [effect, labels] : by_effect)
        finding.fix.price.push_back(fmt::format("{}: {}", effect, fmt::join(labels, ", ")));
      if (others.size() > named + 1)
        finding.fix.price.push_back(fmt::format("{} more kernels use it", others.size() - named - 1));
    }
  }
}

double total_seconds(const KernelResult& kernel) {
  return kernel.seconds.value_or(0) * static_cast<double>(kernel.launches);
}

double over_the_run(const KernelResult& kernel, double per_launch) {
  return per_launch * static_cast<double>(std::max<std::uint64_t>(kernel.launches, 1));
}

void rank(RunResult& run) {
  double seconds = 0;
  for (const KernelResult& kernel : run.kernels) seconds += total_seconds(kernel);
  for (KernelResult& kernel : run.kernels) {
    if (kernel.seconds && seconds > 0) kernel.time_share = total_seconds(kernel) / seconds;
  }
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
    return std::tuple(finding.gain.seconds_saved.value_or(0),
                      over_the_run(kernel, finding.waste_bytes.value_or(0)), finding.waste_share);
  });
}

void add_hints(const Recording& recording, RunResult& run) {
  const auto any_kernel = [&](auto holds) { return std::ranges::any_of(run.kernels, holds); };
  const auto any_finding = [&](auto holds) {
    return any_kernel(
        [&](const KernelResult& kernel) { return std::ranges::any_of(kernel.findings, holds); });
  };
  if (any_kernel([](const KernelResult& kernel) { return kernel.debug_build; })) {
    run.warnings.insert(run.warnings.begin(),
                        "This is a -G build, whose accesses are not those of a release build, so there are "
                        "no fixes, gains or gate. Build with -lineinfo instead.");
  }
  if (any_kernel([](const KernelResult& kernel) {
        return kernel.engine == Engine::counters && kernel.findings.empty() && !kernel.debug_build &&
               kernel.waste_share && kernel.waste_share->most > 5 * negligible_waste;
      })) {
    run.notes.emplace_back(
        "Some waste has no line or cause yet: --engine addresses finds them, and --engine both adds the "
        "gain.");
  }
  if (any_kernel([](const KernelResult& kernel) {
        return kernel.engine == Engine::addresses && kernel.counted_share < 1;
      })) {
    run.notes.emplace_back(
        "Large grids were sampled by block, and their sectors scaled up; --all-blocks counts every block.");
  }
  if (any_finding([](const Finding& finding) { return !finding.sites.front().source; }))
    run.notes.emplace_back("Build with -lineinfo to see source lines.");
  if (any_finding([](const Finding& finding) {
        return finding.element_bytes > 0 && !(finding.type && finding.type->size);
      })) {
    run.notes.emplace_back(
        "Build with -g (not -G), and do not strip, to see each struct's fields, alignment and definition.");
  }
  const bool other_gpu =
      std::ranges::any_of(recording.devices, [](const Device& device) { return device.architecture != 90; });
  if (other_gpu && any_finding([](const Finding& finding) { return finding.gain.speed_up.has_value(); })) {
    run.notes.emplace_back("Gains are predicted by a model that was checked on Hopper GPUs only.");
  }
}

}  // namespace

RunResult analyse(const Recording& recording) {
  RunResult run{.command = fmt::format("{}", fmt::join(recording.command, " ")),
                .exit_status = recording.exit_status,
                .partial = recording.partial,
                .rank = recording.rank,
                .merged_ranks = recording.merged_ranks};
  for (const Device& device : recording.devices) add_unique(run.devices, device.name);
  for (const Failure& failure : recording.failures) run.failures.push_back(explain(failure));
  for (const Note& note : recording.notes) {
    const bool is_detail = note.kind == NoteKind::detail_missing || note.kind == NoteKind::none_selected;
    add_unique(is_detail ? run.notes : run.warnings, explain(note));
  }

  std::vector<KernelNames> names = name_kernels(recording.kernels);
  std::vector<KernelFindings> found;
  for (std::size_t i = 0; i < recording.kernels.size(); ++i) {
    const Kernel& kernel = recording.kernels[i];
    const bool was_sampled = !kernel.counters.empty() || !kernel.profiles.empty();
    if (kernel.launches == 0 && !was_sampled && kernel.unmeasured.empty()) continue;
    KernelResult result{.symbol = kernel.symbol,
                        .name = std::move(names[i].name),
                        .label = std::move(names[i].label),
                        .identity = std::move(names[i].identity),
                        .first_seen = i,
                        .launches = kernel.launches,
                        .debug_build = kernel.debug_build,
                        .unmeasured = kernel.unmeasured};
    if (!was_sampled && result.unmeasured.empty())
      result.unmeasured.emplace_back("no launch of it was due; see -s and -c");
    add_figures(recording, kernel, result);
    found.push_back(findings_over_shapes(recording, kernel));
    result.findings = std::move(found.back().findings);
    result.verdict = verdict_of(kernel, result);
    add_kernel_notes(kernel, found.back(), result);
    if (kernel.ranks) add_rank_figures(*kernel.ranks, result);
    run.kernels.push_back(std::move(result));
  }
  add_shared_data(run.kernels, found);
  rank(run);
  add_hints(recording, run);
  return run;
}

}  // namespace coalesce
