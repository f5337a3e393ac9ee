#include "analysis/results/figures.hpp"

#include <algorithm>
#include <cmath>

#include "recording/finished_share.hpp"
#include "recording/launch_times.hpp"

namespace coalesce {
namespace {

constexpr double rounding_bytes = 0.01;  // a sector
// Within these, the model reproduces the counters.
constexpr double sector_tolerance = 0.01, efficiency_tolerance = 0.5;

struct Totals {
  double requests = 0;
  double sectors = 0;
  double bytes = 0;
  Bounds fewest;
  bool is_known = true;
  bool has_bulk_copies = false;
  bool has_unreached = false;
};

// Of the launch's work. It is 0 if the warps were stopped, and nothing shows how far they got.
double counted_share_of(const AccessProfile& profile) {
  return finished_share(profile) * share_of_warps(profile);
}

void add(Totals& totals, const Counted& counted) {
  const auto requests = static_cast<double>(counted.requests);
  const auto sectors = static_cast<double>(counted.sectors);
  const auto bytes = static_cast<double>(counted.bytes);
  totals.requests += requests;
  totals.sectors += sectors;
  totals.bytes += bytes;
  // Each request needs a sector, and can leave at most its last one all but a byte empty.
  totals.fewest.least += std::min(sectors, std::max(requests, bytes / sector_bytes));
  totals.fewest.most += std::min(sectors, (bytes + (sector_bytes - 1) * requests) / sector_bytes);
}

void add(Totals& totals, const CounterSample& sample, AccessKind kind) {
  add(totals, sample.global[kind]);
  if (kind == AccessKind::load) add(totals, sample.async_load);
  // Earlier recordings do not say that a count may be spoilt, but some show it.
  if (sample.may_count_others || totals.bytes > (sector_bytes + rounding_bytes) * totals.sectors)
    totals.is_known = false;
}

void add(Totals& totals, const AccessProfile& profile, AccessKind kind) {
  const double scale = scale_to_launch(profile).value_or(1 / share_of_warps(profile));
  totals.has_unreached = has_unreached(profile, MemorySpace::global, kind);
  if (!profile.why_incomplete.empty()) totals.is_known = false;
  for (const Instruction& instruction : profile.global()) {
    if (instruction.kind != kind) continue;
    if (instruction.path == AccessPath::bulk_copy) {
      totals.has_bulk_copies = true;
    } else if (!instruction.traffic) {
      totals.is_known = false;
    } else {
      totals.requests += scale * static_cast<double>(instruction.traffic->requests);
      totals.sectors += scale * static_cast<double>(instruction.traffic->sectors);
      totals.bytes += scale * static_cast<double>(instruction.traffic->bytes);
      totals.fewest.least += scale * static_cast<double>(instruction.traffic->fewest_sectors);
      totals.fewest.most = totals.fewest.least;
    }
  }
}

void add(Totals& totals, const Totals& part, double weight) {
  totals.requests += weight * part.requests;
  totals.sectors += weight * part.sectors;
  totals.bytes += weight * part.bytes;
  totals.fewest = {totals.fewest.least + weight * part.fewest.least,
                   totals.fewest.most + weight * part.fewest.most};
  totals.is_known = totals.is_known && part.is_known;
  totals.has_bulk_copies = totals.has_bulk_copies || part.has_bulk_copies;
  totals.has_unreached = totals.has_unreached || part.has_unreached;
}

Figure figure_of(const Totals& sampled, const Totals& weighted, bool covers_launch) {
  if (!sampled.is_known || (sampled.sectors == 0 && sampled.has_unreached)) return {};
  if (sampled.sectors == 0) return {.occurs = sampled.has_bulk_copies, .sectors = 0, .requests = 0};
  Figure figure{.efficiency = std::min(100.0, efficiency_of(weighted.bytes, weighted.sectors))};
  if (weighted.requests > 0) figure.sectors_per_request = weighted.sectors / weighted.requests;
  if (covers_launch) {
    figure.sectors = std::llround(sampled.sectors);
    figure.requests = std::llround(sampled.requests);
  }
  return figure;
}

// Sums the samples' totals into the three figures and the waste. Counts are those of the samples themselves;
// in a ratio, each sample weighs as much as the launches that it speaks for.
template <class Samples>
void add_totals(const Kernel& kernel, const Samples& samples, bool covers_launch, KernelResult& result) {
  std::vector<double> weights;
  double launches = 0;
  for (const auto* sample : samples)
    launches += weights.emplace_back(kernel.groups.empty() ? 1 : launches_behind(kernel, sample->launch));
  Totals all;
  for (const AccessKind kind : all_kinds) {
    Totals sampled, weighted;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      Totals own;
      add(own, *samples[i], kind);
      add(sampled, own, 1);
      add(weighted, own, weights[i]);
    }
    result.global[kind] = figure_of(sampled, weighted, covers_launch);
    add(all, weighted, 1);
  }
  if (!all.is_known || (all.sectors == 0 && all.has_unreached)) return;
  const Bounds waste{all.sectors - all.fewest.most, all.sectors - all.fewest.least};
  result.waste_share =
      all.sectors > 0 ? Bounds{waste.least / all.sectors, waste.most / all.sectors} : Bounds{};
  const double per_launch = sector_bytes / launches;
  if (covers_launch) result.waste_bytes = {waste.least * per_launch, waste.most * per_launch};
}

}  // namespace

std::optional<double> scale_to_launch(const AccessProfile& profile) {
  if (!profile.launch.grid || profile.counted_warps == 0 || finished_share(profile) <= 0) return std::nullopt;
  return 1 / counted_share_of(profile);
}

bool has_unreached(const AccessProfile& profile, MemorySpace space, std::optional<AccessKind> kind) {
  return std::ranges::any_of(profile.unreached, [&](const UnreachedAccess& access) {
    return access.space == space && access.kind == kind.value_or(access.kind);
  });
}

bool reproduces(const AccessProfile& predicted, const CounterSample& measured) {
  return std::ranges::all_of(all_kinds, [&](AccessKind kind) {
    Totals model;
    Totals hardware;
    add(model, predicted, kind);
    add(hardware, measured, kind);
    if (!model.is_known || std::abs(model.sectors - hardware.sectors) > sector_tolerance * hardware.sectors)
      return false;
    return hardware.sectors == 0 ||
           std::abs(efficiency_of(model.bytes, model.sectors) -
                    efficiency_of(hardware.bytes, hardware.sectors)) <= efficiency_tolerance;
  });
}

std::vector<const AccessProfile*> best_profiles(const Kernel& kernel) {
  const bool any_measured =
      std::ranges::count(kernel.profiles, Engine::addresses, &AccessProfile::engine) > 0;
  std::vector<const AccessProfile*> profiles;
  for (const AccessProfile& profile : kernel.profiles) {
    if ((profile.engine == Engine::addresses) == any_measured) profiles.push_back(&profile);
  }
  return profiles;
}

void add_figures(const Kernel& kernel, KernelResult& result) {
  const auto profiles = best_profiles(kernel);
  if (!profiles.empty()) {
    result.engine = profiles.front()->engine;
    result.sampled_launches = result.engine == Engine::addresses ? profiles.size() : 0;
    add_totals(kernel, profiles,
               std::ranges::all_of(
                   profiles, [](const AccessProfile* each) { return scale_to_launch(*each).has_value(); }),
               result);
    result.unreached_instructions = profiles.front()->unreached.size();
    for (const AccessProfile* profile : profiles) {
      result.counted_share = std::min(result.counted_share, counted_share_of(*profile));
      result.unreached_instructions = std::min(result.unreached_instructions, profile->unreached.size());
      result.debug_build = result.debug_build || profile->debug_build;
    }
  }
  if (kernel.counters.empty()) return;

  // The counters see every block, but only addresses give the waste exactly.
  const KernelResult from_addresses = result;
  std::vector<const CounterSample*> samples;
  samples.reserve(kernel.counters.size());
  for (const CounterSample& sample : kernel.counters) samples.push_back(&sample);
  add_totals(kernel, samples, true, result);
  for (const AccessKind kind : all_kinds) {
    if (!result.global[kind].sectors && from_addresses.engine == Engine::addresses)
      result.global[kind] = from_addresses.global[kind];
  }
  if (from_addresses.waste_bytes) {
    result.waste_share = from_addresses.waste_share;
    result.waste_bytes = from_addresses.waste_bytes;
  }
  result.engine = from_addresses.engine == Engine::addresses ? Engine::both : Engine::counters;
  result.sampled_launches = samples.size();
  result.counted_share = 1;
}

}  // namespace coalesce
