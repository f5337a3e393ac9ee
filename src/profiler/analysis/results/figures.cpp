#include "analysis/results/figures.hpp"

#include <algorithm>
#include <cmath>

namespace coalesce {
namespace {

struct Totals {
  double requests = 0;
  double sectors = 0;
  double bytes = 0;
  Bounds fewest;
  bool is_known = true;
  bool has_bulk_copies = false;
};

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
}

void add(Totals& totals, const AccessProfile& profile, AccessKind kind) {
  const double scale = scale_to_launch(profile).value_or(1);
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

Figure figure_of(const Totals& totals, bool covers_launch) {
  if (!totals.is_known) return {};
  if (totals.sectors == 0) return {.occurs = totals.has_bulk_copies, .sectors = 0, .requests = 0};
  Figure figure{.efficiency = efficiency_of(totals.bytes, totals.sectors)};
  if (totals.requests > 0) figure.sectors_per_request = totals.sectors / totals.requests;
  if (covers_launch) {
    figure.sectors = std::llround(totals.sectors);
    figure.requests = std::llround(totals.requests);
  }
  return figure;
}

// Sums the samples' totals into the three figures and the waste.
template <class Samples>
void add_totals(const Samples& samples, bool covers_launch, KernelResult& result) {
  double sectors = 0;
  Bounds waste;
  bool all_known = true;
  for (const AccessKind kind : all_kinds) {
    Totals totals;
    for (const auto* sample : samples) add(totals, *sample, kind);
    result.global[kind] = figure_of(totals, covers_launch);
    all_known = all_known && totals.is_known;
    sectors += totals.sectors;
    waste.least += totals.sectors - totals.fewest.most;
    waste.most += totals.sectors - totals.fewest.least;
  }
  if (!all_known) return;
  result.waste_share = sectors > 0 ? Bounds{waste.least / sectors, waste.most / sectors} : Bounds{};
  const double per_launch = sector_bytes / static_cast<double>(samples.size());
  if (covers_launch) result.waste_bytes = {waste.least * per_launch, waste.most * per_launch};
}

void add_time(const Recording& recording, const Kernel& kernel, KernelResult& result) {
  double seconds = 0;
  double dram_bytes = 0;
  double peak_bytes = 0;
  double timed = 0;
  for (const CounterSample& sample : kernel.counters) {
    if (sample.seconds > 0) ++timed;
    seconds += sample.seconds;
    dram_bytes += static_cast<double>(sample.dram_bytes);
    peak_bytes += sample.seconds * recording.devices.at(sample.launch.device).peak_dram_bytes_per_second;
  }
  if (seconds > 0) result.seconds = seconds / timed;
  if (peak_bytes > 0) result.dram_share = dram_bytes / peak_bytes;
}

}  // namespace

std::optional<double> scale_to_launch(const AccessProfile& profile) {
  if (!profile.launch.grid || profile.counted_warps == 0) return std::nullopt;
  return static_cast<double>(profile.launch.grid->volume()) *
         static_cast<double>(profile.launch.warps_per_block()) / static_cast<double>(profile.counted_warps);
}

bool reproduces(const AccessProfile& predicted, const CounterSample& measured) {
  return std::ranges::all_of(all_kinds, [&](AccessKind kind) {
    Totals model;
    Totals hardware;
    add(model, predicted, kind);
    add(hardware, measured, kind);
    if (!model.is_known || std::abs(model.sectors - hardware.sectors) > 0.01 * hardware.sectors) return false;
    return hardware.sectors == 0 || std::abs(efficiency_of(model.bytes, model.sectors) -
                                             efficiency_of(hardware.bytes, hardware.sectors)) <= 0.5;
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

void add_figures(const Recording& recording, const Kernel& kernel, KernelResult& result) {
  const auto profiles = best_profiles(kernel);
  if (!profiles.empty()) {
    result.engine = profiles.front()->engine;
    result.sampled_launches = result.engine == Engine::addresses ? profiles.size() : 0;
    add_totals(profiles, scale_to_launch(*profiles.front()).has_value(), result);
    for (const AccessProfile* profile : profiles) {
      result.counted_share = std::min(result.counted_share, 1 / scale_to_launch(*profile).value_or(1));
      result.debug_build = result.debug_build || profile->debug_build;
    }
  }
  if (kernel.counters.empty()) return;

  // The counters see every block, but only addresses give the waste exactly.
  const KernelResult from_addresses = result;
  std::vector<const CounterSample*> samples;
  samples.reserve(kernel.counters.size());
  for (const CounterSample& sample : kernel.counters) samples.push_back(&sample);
  add_totals(samples, true, result);
  if (from_addresses.waste_bytes) {
    result.waste_share = from_addresses.waste_share;
    result.waste_bytes = from_addresses.waste_bytes;
  }
  result.engine = from_addresses.engine == Engine::addresses ? Engine::both : Engine::counters;
  result.sampled_launches = samples.size();
  result.counted_share = 1;
  add_time(recording, kernel, result);
}

}  // namespace coalesce
