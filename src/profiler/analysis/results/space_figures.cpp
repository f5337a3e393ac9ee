#include "analysis/results/space_figures.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/results/figures.hpp"
#include "recording/collections.hpp"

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

std::optional<SpaceTotals> totals_in(MemorySpace space, const std::vector<const AccessProfile*>& profiles,
                                     std::vector<Remark>& notes) {
  SpaceTotals totals;
  bool is_known = true;
  for (const AccessProfile* profile : profiles) {
    const auto scale = scale_to_launch(*profile);
    totals.covers_launches =
        totals.covers_launches && profile->observed[space] && (scale || profile->instructions[space].empty());
    if (!profile->observed[space]) continue;
    ++totals.launches;
    totals.warps += scale.value_or(1) * static_cast<double>(profile->counted_warps);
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

void add_space_figures(const Kernel& kernel, KernelResult& result) {
  // Counters come with the model's profiles, whose predictions must not pass for measurements.
  if (!result.engine || result.engine == Engine::counters) return;
  const auto profiles = best_profiles(kernel);
  if (const auto shared = totals_in(MemorySpace::shared, profiles, result.notes)) {
    result.shared.over_ideal = shared->wavefronts / std::max(shared->ideal_wavefronts, 1.0);
    if (shared->covers_launches) {
      result.shared.wavefronts = std::llround(shared->wavefronts);
      result.shared.ideal_wavefronts = std::llround(shared->ideal_wavefronts);
    }
  }
  if (const auto local = totals_in(MemorySpace::local, profiles, result.notes)) {
    result.local.bytes_per_thread = local->sectors * sector_bytes / std::max(local->warps * warp_size, 1.0);
    if (local->covers_launches) result.local.sectors = std::llround(local->sectors);
  }
}

}  // namespace coalesce
