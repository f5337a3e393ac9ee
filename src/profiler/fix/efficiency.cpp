#include "fix/efficiency.hpp"

#include <algorithm>

#include "analysis/access/behaviour.hpp"

namespace coalesce {
namespace {

// In sectors or wavefronts.
struct MemoryUse {
  double needed = 0;
  double spent = 0;
};

std::optional<MemoryUse> shared_use(const KernelResult& kernel, const KernelForecast& forecast) {
  if (!kernel.shared.wavefronts || !kernel.shared.ideal_wavefronts) return std::nullopt;
  return MemoryUse{static_cast<double>(*kernel.shared.ideal_wavefronts),
                   static_cast<double>(*kernel.shared.wavefronts) * (1 - forecast.wavefronts_saved)};
}

std::optional<MemoryUse> global_use(const KernelResult& kernel, const KernelForecast& forecast) {
  MemoryUse use;
  for (const AccessKind kind : all_kinds) {
    const Figure& figure = kernel.global[kind];
    if (!figure.occurs) continue;
    if (!figure.sectors || !figure.efficiency) return std::nullopt;
    const auto sectors = static_cast<double>(*figure.sectors);
    const auto change = std::ranges::find(forecast.changes, kind, &EfficiencyChange::kind);
    use.needed += sectors * *figure.efficiency / 100;
    use.spent += change == forecast.changes.end() ? sectors : sectors * change->before / change->after;
  }
  return use;
}

}  // namespace

std::optional<double> efficiency_for(const Attempt& attempt, const MeasuredBuild& build,
                                     const Forecasts& forecasts) {
  const MemorySpace space = behaviour_of(attempt.advice.fix).space;
  // Local memory wastes nothing; the fault is that it is used at all.
  if (space == MemorySpace::local) return std::nullopt;
  MemoryUse all;
  for (const KernelResult& kernel : build.run.kernels) {
    if (!attempt.kernels.contains(kernel.label)) continue;
    const KernelForecast forecast =
        forecasts.contains(kernel.label) ? forecasts.at(kernel.label) : KernelForecast{};
    if (!forecasts.empty() && space == MemorySpace::global && forecast.changes.empty()) return std::nullopt;
    const auto use =
        space == MemorySpace::shared ? shared_use(kernel, forecast) : global_use(kernel, forecast);
    if (!use) return std::nullopt;
    const double launches_per_sample = std::max(static_cast<double>(kernel.launches), 1.0) /
                                       std::max(static_cast<double>(kernel.sampled_launches), 1.0);
    all.needed += launches_per_sample * use->needed;
    all.spent += launches_per_sample * use->spent;
  }
  return all.spent > 0 ? std::optional(100 * all.needed / all.spent) : std::nullopt;
}

}  // namespace coalesce
