#include "analysis/gain/pressure.hpp"

#include <algorithm>

#include "analysis/gain/gain.hpp"

namespace coalesce {

double Pressure::memory_share() const {
  return std::max({share(Limit::dram), share(Limit::l2), share(Limit::l1), share(Limit::atomics)});
}

double Pressure::instruction_share() const {
  const common::GpuTraits& gpu = measured.gpu;
  const double own = work.imbalance * work.instructions / work.warps() *
                     gpu.timing.cycles_per_own_instruction / gpu.clock_hz;
  return std::min(1.0, std::max(share(Limit::arithmetic), own / warp_seconds()));
}

double Pressure::l1_share() const {
  if (!measured.l1_wavefronts) return share(Limit::l1);
  return *measured.l1_wavefronts / busy_multiprocessors(measured.gpu, work) / measured.gpu.clock_hz /
         busy_seconds;
}

double Pressure::warp_seconds() const {
  return busy_seconds * resident_warps(measured.gpu, work) / work.warps();
}

std::uint32_t Pressure::joinable(std::uint32_t most, double fewest_warps) const {
  while (most > 1 && work.warps() / most < fewest_warps * measured.gpu.multiprocessors) most /= 2;
  return most;
}

Gain Pressure::gain_without(double part) const {
  Limits left;
  for (const Limit limit : {Limit::dram, Limit::l2, Limit::atomics, Limit::block_starts})
    left[limit] = std::min(limits[limit], busy_seconds);
  // The estimate for L2 is far too high where L1 serves most loads, which only the counter shows.
  const common::GpuTraits& gpu = measured.gpu;
  if (measured.l2_sectors)
    left[Limit::l2] =
        std::min(left[Limit::l2], *measured.l2_sectors * sector_bytes / gpu.timing.l2_bytes_per_cycle /
                                      gpu.multiprocessors / gpu.clock_hz);
  return gain_at(left.combined((1 - part) * left.unexplained_in(busy_seconds)));
}

Gain Pressure::gain_at(double seconds) const {
  const double speed_up = measured.seconds / (measured.seconds - busy_seconds + seconds);
  return with_speed_up({.why = remark(RemarkKind::no_single_limit), .is_estimate = !measured.instructions},
                       std::max(speed_up, 1.0), measured.seconds * measured.launches);
}

std::optional<Pressure> pressure_of(const Evidence& launch) {
  constexpr double least_busy_share = 0.1;
  auto measured = measurement_of(launch.recording, launch.kernel, launch.profile);
  const ReplayedLaunch as_it_is{launch};
  if (!measured || launch.profile.launched_children || limit_of(as_it_is).kind == RemarkKind::may_page_fault)
    return std::nullopt;
  measured->launches = launch.launches;
  const double busy =
      std::max(measured->seconds - measured->gpu.timing.fixed_seconds, least_busy_share * measured->seconds);
  const Workload work = workload_now(as_it_is, *measured, busy);
  return Pressure{*measured, work, limits_of(measured->gpu, work), busy};
}

Gain gain_with_more_warps(const ReplayedLaunch& launch) {
  const auto now = pressure_of(launch.seen);
  if (!now) return {};
  const common::GpuTraits& gpu = now->measured.gpu;
  const Workload fixed = workload_when_fixed(launch, now->measured, now->work);
  const double warps = resident_warps(gpu, now->work);
  Limits limits = limits_of(gpu, fixed);
  limits[Limit::latency] =
      std::max(limits[Limit::latency], now->busy_seconds * warps / resident_warps(gpu, fixed));
  // Arithmetic that was not counted may keep the schedulers busy, each of which needs about two warps.
  constexpr double warps_a_scheduler = 2;
  if (!now->measured.instructions)
    limits[Limit::arithmetic] =
        std::max(limits[Limit::arithmetic], now->busy_seconds * warps / gpu.multiprocessors /
                                                gpu.timing.instructions_per_cycle / warps_a_scheduler);
  return now->gain_at(limits.combined());
}

}  // namespace coalesce
