#pragma once

#include <atomic>
#include <list>

#include "collect/tracking/kernel_registry.hpp"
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

  LaunchTimings(KernelRegistry& kernels, StreamTimer& timer) : kernels_(kernels), timer_(timer) {}

  // Around the launch. It stands for the untimed launches of its shape, unless `stands_for` says otherwise.
  std::optional<Pending> begin(const CountedLaunch& launch, CUcontext context, CUstream stream,
                               std::optional<std::uint64_t> stands_for = std::nullopt);
  void end(Pending pending, CUresult launch_status);

  // Costs one query while the oldest timings are not ready.
  void read_finished();

  // A program may queue its whole run before one timing is in, and a change of duration would then be found
  // too late to sample. So now and then this waits for a shape's timings, but for the newest, which keeps
  // the GPU busy. Returns whether it did.
  bool catch_up(const CountedLaunch& launch, CUcontext context);

 private:
  KernelRegistry& kernels_;
  StreamTimer& timer_;
  std::mutex mutex_;
  std::list<Pending> pending_;
  std::atomic<bool> has_pending_ = false;
};

}  // namespace coalesce
