#include "analysis/remarks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/figures.hpp"
#include "analysis/gain.hpp"
#include "recording/collections.hpp"

namespace coalesce {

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
    used += static_cast<double>(sample.global[AccessKind::load].bytes + sample.async_load.bytes +
                                sample.global[AccessKind::store].bytes +
                                2 * sample.global[AccessKind::atomic].bytes);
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
    for (const Instruction& instruction : profile->global()) {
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
    result.notes.emplace_back(
        "the GPU was too full to replay it, so timing it takes a second launch of the same shape");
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

}  // namespace coalesce
