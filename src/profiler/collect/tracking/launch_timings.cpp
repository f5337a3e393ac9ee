#include "collect/tracking/launch_timings.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "collect/driver/driver.hpp"

namespace coalesce {

std::optional<LaunchTimings::Pending> LaunchTimings::begin(const CountedLaunch& launch, CUcontext context,
                                                           CUstream stream,
                                                           std::optional<std::uint64_t> stands_for) {
  if (kernels_.is_waiting(*launch.kernel)) return std::nullopt;
  const BesideCaptures beside_captures;
  read_finished();
  const std::uint64_t untimed = kernels_.timing_begins(launch);
  const auto timing = timer_.begin(context, stream);
  if (!timing) return std::nullopt;
  return Pending{*timing, launch, stands_for.value_or(untimed)};
}

void LaunchTimings::end(Pending pending, CUresult launch_status) {
  if (launch_status != CUDA_SUCCESS) {
    timer_.discard(pending.timing);
    return;
  }
  StreamTimer::end(pending.timing);
  program_timers_.stream_delayed(pending.timing.stream, StreamTimer::seconds_added_by(pending.timing));
  adopt(pending);
}

void LaunchTimings::adopt(const Pending& pending) {
  const std::lock_guard lock(mutex_);
  pending_.push_back(pending);
  has_pending_ = true;
}

void LaunchTimings::read_finished() {
  if (!has_pending_) return;
  const BesideCaptures beside_captures;
  const std::lock_guard lock(mutex_);
  std::set<std::pair<const void*, CUstream>> busy_streams;
  pending_.remove_if([&](const Pending& pending) {
    const StreamTimer::Timing& timing = pending.timing;
    if (!StreamTimer::is_alive(timing)) return true;
    const std::pair<const void*, CUstream> stream{timing.context, timing.stream};
    if (busy_streams.contains(stream) || driver.cuEventQuery(timing.stop) == CUDA_ERROR_NOT_READY) {
      busy_streams.insert(stream);
      return false;
    }
    if (const auto seconds = timer_.read(timing))
      kernels_.timed(pending.launch, *seconds, pending.stands_for);
    return true;
  });
  has_pending_ = !pending_.empty();
}

bool LaunchTimings::catch_up(const CountedLaunch& launch, CUcontext context) {
  // Past the last of these, the driver's own queue is full and holds the program back.
  constexpr std::array<std::uint64_t, 5> ordinals{4, 16, 64, 256, 1024};
  if (std::ranges::count(ordinals, launch.ordinal_in_shape) == 0) return false;
  if (kernels_.patience_with(context) < QueuedWork::longest_patience) return false;
  std::array<CUevent, 2> newest{};
  for (const std::lock_guard lock(mutex_); const Pending& pending : pending_) {
    if (pending.launch.shape == launch.shape && StreamTimer::is_alive(pending.timing))
      newest = {newest[1], pending.timing.stop};
  }
  const BesideCaptures beside_captures;
  if (newest[0] != nullptr) wait_for(newest[0], QueuedWork::longest_patience);
  read_finished();
  return true;
}

}  // namespace coalesce
