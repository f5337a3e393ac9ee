#include "analysis/notes.hpp"

#include <algorithm>

#include "analysis/gain/gain.hpp"
#include "analysis/results/figures.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

constexpr double notable_waste = 0.1;     // of a kernel's sectors
constexpr double ample_time_share = 0.8;  // for the samples to stand for

}  // namespace

Remark verdict_of(const Kernel& kernel, const KernelResult& result) {
  if (result.debug_build || !result.waste_share || result.waste_share->least <= negligible_waste ||
      !result.dram_share)
    return {};
  Remark wasted = remark(RemarkKind::wasted, 100 * result.waste_share->least);
  if (*result.dram_share < limiting_dram_share) return wasted;
  double used = 0;
  double moved = 0;
  if (kernel.counters.empty()) return wasted;
  for (const CounterSample& sample : kernel.counters) {
    if (sample.seconds == 0) continue;
    used += static_cast<double>(sample.global[AccessKind::load].bytes + sample.async_load.bytes +
                                sample.global[AccessKind::store].bytes +
                                2 * sample.global[AccessKind::atomic].bytes);
    moved += static_cast<double>(sample.dram_bytes);
  }
  return remark(
      moved < worthwhile_speed_up * used ? RemarkKind::wasted_without_gain : RemarkKind::wasted_bandwidth,
      wasted, moved / used);
}

void add_kernel_notes(const Kernel& kernel, double unexplained_share, KernelResult& result) {
  for (const AccessProfile* profile : best_profiles(kernel)) {
    if (result.engine == Engine::model) {
      for (const std::string& assumption : profile->assumptions) add_unique(result.assumptions, assumption);
    }
    if (!profile->why_incomplete.empty())
      add_unique(result.notes, remark(RemarkKind::recorded, profile->why_incomplete));
    if (!profile->why_stopped.empty())
      add_unique(result.notes, remark(RemarkKind::sample_stopped, profile->why_stopped));
    for (const AccessKind kind : all_kinds) {
      if (!result.global[kind].efficiency && has_unreached(*profile, MemorySpace::global, kind))
        add_unique(result.notes, remark(RemarkKind::not_reached, name_of(kind)));
    }
    for (const Instruction& instruction : profile->global()) {
      if (instruction.path == AccessPath::bulk_copy)
        add_unique(result.notes, remark(RemarkKind::bulk_copies));
      if (!instruction.why_unknown.empty())
        add_unique(result.notes,
                   remark(RemarkKind::access_unknown, name_of(instruction.kind), instruction.why_unknown));
    }
  }
  if (unexplained_share > notable_waste) {
    result.notes.push_back(remark(RemarkKind::addresses_not_kept, 100 * unexplained_share));
  }
  if (kernel.groups.empty() && !kernel.counters.empty() && !result.seconds)
    result.notes.push_back(remark(RemarkKind::too_full_to_replay));
  if (!kernel.groups.empty() && kernel.has_samples() && !result.seconds)
    result.notes.push_back(remark(RemarkKind::not_repeated));
  if (result.engine == Engine::counters && !result.waste_share)
    result.notes.push_back(remark(RemarkKind::counters_spoilt));
  if (std::ranges::any_of(kernel.profiles, &AccessProfile::launched_children))
    result.notes.push_back(remark(RemarkKind::has_children));
  if (kernel.has_samples() && result.sampled_time_share.value_or(1) < ample_time_share)
    result.notes.push_back(remark(RemarkKind::partly_sampled, 100 * *result.sampled_time_share));
  if (!kernel.groups.empty()) return;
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
    result.notes.push_back(remark(RemarkKind::unusual_samples));
  }
}

void add_hints(const Recording& recording, RunResult& run) {
  const auto any_kernel = [&](auto holds) { return std::ranges::any_of(run.kernels, holds); };
  const auto any_finding = [&](auto holds) {
    return any_kernel(
        [&](const KernelResult& kernel) { return std::ranges::any_of(kernel.findings, holds); });
  };
  if (any_kernel([](const KernelResult& kernel) { return kernel.debug_build; })) {
    run.warnings.push_back(remark(RemarkKind::debug_build));
  }
  if (any_kernel([](const KernelResult& kernel) {
        return kernel.engine == Engine::counters && kernel.findings.empty() && !kernel.debug_build &&
               kernel.waste_share && kernel.waste_share->most > notable_waste;
      })) {
    run.notes.push_back(remark(RemarkKind::needs_addresses));
  }
  if (any_kernel([](const KernelResult& kernel) {
        return kernel.engine == Engine::addresses && kernel.counted_share < 1 && kernel.waste_bytes;
      })) {
    run.notes.push_back(remark(RemarkKind::blocks_sampled));
  }
  for (const bool is_numba : {false, true}) {
    if (any_finding([&](const Finding& finding) {
          const Places& places = finding.advice.places;
          return !finding.sites.front().source && places.library.empty() &&
                 (places.language == Language::numba) == is_numba;
        }))
      run.notes.push_back(remark(is_numba ? RemarkKind::needs_numba_lines : RemarkKind::needs_lines));
  }
  if (any_kernel([&](const KernelResult& kernel) {
        const auto lacks_type = [](const Finding& finding) {
          return finding.element_bytes > 0 && !(finding.type && finding.type->size) &&
                 finding.advice.places.library.empty();
        };
        return !kernel.has_types && !recording.kernels[kernel.first_seen].has_debug_info &&
               std::ranges::any_of(kernel.findings, lacks_type);
      })) {
    run.notes.push_back(remark(RemarkKind::needs_types));
  }
  const bool other_gpu =
      std::ranges::any_of(recording.devices, [](const Device& device) { return device.architecture != 90; });
  if (other_gpu &&
      any_finding([](const Finding& finding) { return finding.advice.gain.speed_up.has_value(); })) {
    run.notes.push_back(remark(RemarkKind::unchecked_gpu));
  }
}

}  // namespace coalesce
