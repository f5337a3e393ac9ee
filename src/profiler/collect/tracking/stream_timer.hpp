#pragma once

#include <cuda.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "collect/tracking/delay.hpp"

namespace coalesce {

// Times launches with a pair of events, and holds no thread. On an idle stream the first event would fire
// long before the launch is submitted, so a one-thread kernel keeps the stream waiting until both are queued.
// Safe across threads.
class StreamTimer {
  struct Context {
    static constexpr std::uint32_t most_unread = 4096;

    CUfunction delay = nullptr;
    DelayFlags* flags = nullptr;
    std::vector<std::array<CUevent, 2>> events;  // by slot
    std::vector<std::uint32_t> free_slots;
    std::atomic<bool> is_alive = true;
    std::atomic<double> seconds_of_events = 0;  // what the pair reads with nothing between
    std::atomic<double> seconds_of_timing = 0;  // for which one timing holds a stream up
  };

 public:
  struct Timing {
    Context* context = nullptr;
    CUstream stream = nullptr;
    std::uint32_t slot = 0;
    CUevent start = nullptr, stop = nullptr;
    double began = 0;
    double seconds_to_queue = 0;
  };

  // `delay_image` holds delay.cu.
  explicit StreamTimer(const void* delay_image) : delay_image_(delay_image) {}

  bool is_prepared(CUcontext context);

  // Loading a module waits for running kernels, so the context must be current and idle.
  void prepare(CUcontext context);

  // Around the launch. None if too many timings are unread, or the stream is not this context's.
  std::optional<Timing> begin(CUcontext context, CUstream stream);
  static void end(Timing& timing);

  // Once the stop event has fired; `discard` is for any other ending. None if the reading means nothing.
  std::optional<double> read(const Timing& timing);
  void discard(const Timing& timing);

  static double seconds_added_by(const Timing& timing) { return timing.context->seconds_of_timing; }
  static bool is_alive(const Timing& timing);
  void context_ending(CUcontext context);

 private:
  void measure_events(CUcontext context);

  const void* delay_image_;
  std::mutex mutex_;
  std::list<Context> all_contexts_;  // ended ones stay, since unread timings point to them
  std::map<CUcontext, Context*> contexts_;
};

}  // namespace coalesce
