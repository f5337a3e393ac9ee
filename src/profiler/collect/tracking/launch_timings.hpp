#pragma once

#include <atomic>
#include <list>

#include "collect/tracking/kernel_registry.hpp"
#include "collect/tracking/program_timers.hpp"
#include "collect/tracking/stream_timer.hpp"

namespace coalesce {

// Times launches as they go by, and hands the results to the registry whenever the program next calls.
// Safe across threads.
class LaunchTimings {
 public:
  struct Pending {
    StreamTimer::Timing timing;
    CountedLaunch launch;
    std::uint64_t stands_for = 0;
  };

  LaunchTimings(KernelRegistry& kernels, StreamTimer& timer, ProgramTimers& program_timers)
      : kernels_(kernels), timer_(timer), program_timers_(program_timers) {}

  // Around the launch. It stands for the untimed launches of its shape, unless `stands_for` says otherwise.
  std::optional<Pending> begin(const CountedLaunch& launch, CUcontext context, CUstream stream,
                               std::optional<std::uint64_t> stands_for = std::nullopt);
  void end(Pending pending, CUresult launch_status);

  // Takes over a timing that has been ended, of a sampled launch that was not waited for.
  void adopt(const Pending& pending);

  // Costs one query while the oldest timings are not ready.
  void read_finished();

  // A program may queue its whole run before one timing is in, and a change of duration would then be found
  // too late to sample. So now and then this waits for a shape's timings, but for the newest, which keeps
  // the GPU busy. Returns whether it did.
  bool catch_up(const CountedLaunch& launch, CUcontext context);

 private:
  KernelRegistry& kernels_;
  StreamTimer& timer_;
  ProgramTimers& program_timers_;
  std::mutex mutex_;
  std::list<Pending> pending_;
  std::atomic<bool> has_pending_ = false;
};

}  // namespace coalesce
