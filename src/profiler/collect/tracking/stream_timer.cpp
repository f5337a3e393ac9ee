#include "collect/tracking/stream_timer.hpp"

#include <algorithm>

#include "collect/driver/driver.hpp"
#include "collect/driver/kernel_call.hpp"
#include "recording/session.hpp"

namespace coalesce {

bool StreamTimer::is_prepared(CUcontext context) {
  const std::lock_guard lock(mutex_);
  return contexts_.contains(context);
}

void StreamTimer::prepare(CUcontext context) {
  if (is_prepared(context)) return;
  CUfunction delay = nullptr;
  void* flags = nullptr;
  CUmodule module = nullptr;
  COALESCE_CHECK(cuModuleLoadDataEx, &module, delay_image_, 0, nullptr, nullptr);
  COALESCE_CHECK(cuModuleGetFunction, &delay, module, "coalesce_delay");
  COALESCE_CHECK(cuMemHostAlloc, &flags, Context::most_unread * sizeof(DelayFlags),
                 CU_MEMHOSTALLOC_DEVICEMAP);
  {
    const std::lock_guard lock(mutex_);
    contexts_[context] = &all_contexts_.emplace_back(delay, static_cast<DelayFlags*>(flags));
  }
  measure_events(context);
}

void StreamTimer::measure_events(CUcontext context) {
  constexpr int tries = 3;
  constexpr double most_seconds = 3e-6;
  Context* measured = nullptr;
  double least = most_seconds;
  for (int i = 0; i < tries; ++i) {
    auto timing = begin(context, CU_STREAM_LEGACY);
    if (!timing) return;
    end(*timing);
    wait_for(timing->stop, 1);
    least = std::min(least, read(*timing).value_or(least));
    measured = timing->context;
  }
  measured->seconds_of_events = least;

  // Within one timing, others are all queued before the first runs, as they are on a busy stream.
  constexpr int inner_timings = 4;
  auto outer = begin(context, CU_STREAM_LEGACY);
  if (!outer) return;
  std::vector<Timing> inner;
  for (int i = 0; i < inner_timings; ++i) {
    if (auto timing = begin(context, CU_STREAM_LEGACY)) end(inner.emplace_back(*timing));
  }
  end(*outer);
  wait_for(outer->stop, 1);
  for (const Timing& timing : inner) discard(timing);
  constexpr double most_seconds_of_timing = 20e-6;
  measured->seconds_of_timing = std::min(read(*outer).value_or(0) / inner_timings, most_seconds_of_timing);
}

std::optional<StreamTimer::Timing> StreamTimer::begin(CUcontext context, CUstream stream) {
  Timing timing{.stream = stream};
  {
    const std::lock_guard lock(mutex_);
    const auto found = contexts_.find(context);
    if (found == contexts_.end()) return std::nullopt;
    timing.context = found->second;
    auto& events = timing.context->events;
    auto& free_slots = timing.context->free_slots;
    if (free_slots.empty()) {
      // Events of a green context would end with it.
      const CurrentContext owner(context);
      std::array<CUevent, 2> pair{};
      const auto create = [](CUevent& event) {
        return driver.cuEventCreate(&event, CU_EVENT_DEFAULT) == CUDA_SUCCESS;
      };
      if (events.size() == Context::most_unread || !create(pair[0]) || !create(pair[1])) return std::nullopt;
      free_slots.push_back(events.size());
      events.push_back(pair);
    }
    timing.slot = free_slots.back();
    free_slots.pop_back();
    timing.start = events[timing.slot][0];
    timing.stop = events[timing.slot][1];
  }
  DelayFlags* flags = timing.context->flags + timing.slot;
  flags->is_released = 0;
  flags->gave_up = 0;
  std::array<void*, 1> arguments{static_cast<void*>(&flags)};
  timing.began = monotonic_seconds();
  if (launch({.handle = timing.context->delay, .stream = stream, .parameters = arguments.data()}) ==
          CUDA_SUCCESS &&
      driver.cuEventRecord(timing.start, stream) == CUDA_SUCCESS)
    return timing;
  discard(timing);
  return std::nullopt;
}

void StreamTimer::end(Timing& timing) {
  DelayFlags& flags = timing.context->flags[timing.slot];
  if (driver.cuEventRecord(timing.stop, timing.stream) != CUDA_SUCCESS) timing.start = nullptr;
  flags.is_released = 1;
  timing.seconds_to_queue = monotonic_seconds() - timing.began;
}

std::optional<double> StreamTimer::read(const Timing& timing) {
  constexpr double tolerated_error = 0.03;
  float milliseconds = 0;
  const bool was_read = timing.start != nullptr &&
                        driver.event_milliseconds(&milliseconds, timing.start, timing.stop) == CUDA_SUCCESS;
  const double seconds = 1e-3 * milliseconds;
  // If the delay gave up, the events may also span the time that the host took to queue the launch.
  const bool is_true = was_read && (timing.context->flags[timing.slot].gave_up == 0 ||
                                    timing.seconds_to_queue < tolerated_error * seconds);
  discard(timing);
  if (!is_true || seconds <= 0) return std::nullopt;
  return std::max(seconds - timing.context->seconds_of_events, seconds / 4);
}

void StreamTimer::discard(const Timing& timing) {
  const std::lock_guard lock(mutex_);
  if (!is_alive(timing)) return;
  timing.context->flags[timing.slot].is_released = 1;
  timing.context->free_slots.push_back(timing.slot);
}

bool StreamTimer::is_alive(const Timing& timing) { return timing.context->is_alive; }

void StreamTimer::context_ending(CUcontext context) {
  const std::lock_guard lock(mutex_);
  if (const auto ending = contexts_.extract(context)) ending.mapped()->is_alive = false;
}

}  // namespace coalesce
