#include "analysis/results/space_figures.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/results/figures.hpp"
#include "analysis/results/origin.hpp"
#include "recording/collections.hpp"
#include "recording/finished_share.hpp"

namespace coalesce {
namespace {

// Over the launches in which the space was observed.
struct SpaceTotals {
  double wavefronts = 0;
  double ideal_wavefronts = 0;
  double sectors = 0;
  double warps = 0;
  double launches = 0;
  bool covers_launches = true;
};

// Spills are found in the machine code, which is kept only if it has lines. Without it, they can be ruled out
// where the accesses that were seen fill the frame.
bool may_hide_spills(const AccessProfile& profile) {
  const auto has_lines = [](const Instruction& instruction) { return !instruction.source.empty(); };
  const auto& local = profile.instructions[MemorySpace::local];
  // A launch that made no access shows neither lines nor their lack.
  if (profile.engine == Engine::model || profile.global().empty() ||
      std::ranges::any_of(profile.global(), has_lines) || std::ranges::any_of(local, has_lines))
    return false;
  std::uint64_t low = UINT64_MAX, high = 0;
  for (const Instruction& instruction : local) {
    if (!instruction.range) continue;
    low = std::min(low, instruction.range->base);
    high = std::max(high, instruction.range->base + instruction.range->bytes);
  }
  return high - std::min(low, high) < profile.launch.resources.value_or(LaunchResources{}).local_bytes;
}

Remark why_uncounted(const AccessProfile& profile, MemorySpace space) {
  if (space == MemorySpace::local)
    return may_hide_spills(profile) ? remark(RemarkKind::spills_unknown) : Remark{};
  const bool retries = std::ranges::any_of(
      profile.instructions[space], [&](const Instruction& each) { return is_retried(profile, each); });
  return retries ? remark(RemarkKind::retries_unknown) : Remark{};
}

std::optional<SpaceTotals> totals_of(MemorySpace space, const std::vector<const AccessProfile*>& profiles,
                                     std::vector<Remark>& notes) {
  SpaceTotals totals;
  bool is_known = true;
  for (const AccessProfile* profile : profiles) {
    const auto scale = scale_to_launch(*profile);
    totals.covers_launches =
        totals.covers_launches && profile->observed[space] && (scale || profile->instructions[space].empty());
    if (!profile->observed[space]) continue;
    if (profile->instructions[space].empty() && has_unreached(*profile, space)) {
      totals.covers_launches = false;
      continue;
    }
    ++totals.launches;
    if (const Remark why = why_uncounted(*profile, space)) {
      add_unique(notes, why);
      is_known = false;
    }
    totals.warps += scale.value_or(1) * (scale ? finished_share(*profile) : 1) *
                    static_cast<double>(profile->counted_warps);
    // The model says with an instruction of each space where it could not go on.
    is_known = is_known && (profile->why_incomplete.empty() ||
                            (profile->engine == Engine::model && !profile->instructions[space].empty()));
    for (const Instruction& instruction : profile->instructions[space]) {
      if (!instruction.why_unknown.empty())
        add_unique(notes, remark(RemarkKind::space_unknown, space_names.at(static_cast<std::size_t>(space)),
                                 instruction.why_unknown));
      is_known = is_known && instruction.traffic && instruction.why_unknown.empty();
      if (!is_known) continue;
      totals.wavefronts += scale.value_or(1) * static_cast<double>(instruction.traffic->wavefronts);
      totals.ideal_wavefronts +=
          scale.value_or(1) * static_cast<double>(instruction.traffic->ideal_wavefronts);
      totals.sectors += scale.value_or(1) * static_cast<double>(instruction.traffic->sectors);
    }
  }
  return is_known && totals.launches > 0 ? std::optional(totals) : std::nullopt;
}

}  // namespace

bool is_retried(const AccessProfile& profile, const Instruction& atomic) {
  constexpr std::uint64_t longest_loop = 128;  // bytes of machine code
  return atomic.kind == AccessKind::atomic && atomic.range && profile.engine != Engine::model &&
         std::ranges::any_of(profile.instructions[MemorySpace::shared], [&](const Instruction& load) {
           return load.kind == AccessKind::load && atomic.offset - load.offset <= longest_loop &&
                  load.range && load.range->base == atomic.range->base && load.source == atomic.source;
         });
}

void add_space_figures(const Kernel& kernel, KernelResult& result) {
  // Counters come with the model's profiles, whose predictions must not pass for measurements.
  if (!result.engine || result.engine == Engine::counters) return;
  const auto profiles = best_profiles(kernel);
  std::vector<Remark> notes;
  if (const auto shared = totals_of(MemorySpace::shared, profiles, notes)) {
    result.shared.over_ideal = shared->wavefronts / std::max(shared->ideal_wavefronts, 1.0);
    if (shared->covers_launches) {
      result.shared.wavefronts = std::llround(shared->wavefronts);
      result.shared.ideal_wavefronts = std::llround(shared->ideal_wavefronts);
    }
  }
  if (const auto local = totals_of(MemorySpace::local, profiles, notes)) {
    result.local.bytes_per_thread = local->sectors * sector_bytes / std::max(local->warps * warp_size, 1.0);
    if (local->covers_launches) result.local.sectors = std::llround(local->sectors);
  }
  // A library's caller has no use for the reasons.
  if (!notes.empty() && origin_of(kernel).library.empty())
    result.notes.insert(result.notes.end(), notes.begin(), notes.end());
}

}  // namespace coalesce
