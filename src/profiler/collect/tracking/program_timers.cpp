#include "collect/tracking/program_timers.hpp"

#include <algorithm>
#include <cmath>

namespace coalesce {

void ProgramTimers::context_delayed(CUcontext context, double seconds) {
  const std::lock_guard lock(mutex_);
  context_delays_[context] += seconds;
}

void ProgramTimers::stream_delayed(CUstream stream, double seconds) {
  const std::lock_guard lock(mutex_);
  stream_delays_[stream] += seconds;
}

void ProgramTimers::recorded(CUevent event, CUcontext context, CUstream stream) {
  const std::lock_guard lock(mutex_);
  marks_[event] = {context, stream, context_delays_[context], stream_delays_[stream]};
}

void ProgramTimers::mend(float& milliseconds, CUevent start, CUevent end) {
  const std::lock_guard lock(mutex_);
  if (!marks_.contains(start) || !marks_.contains(end)) return;
  const Mark &first = marks_[start], &last = marks_[end];
  if (first.context != last.context) return;
  const double delay = last.of_context - first.of_context +
                       (first.stream == last.stream ? last.of_stream - first.of_stream : 0);
  // The delays are known to some microseconds, and a program may divide by what it reads.
  constexpr double least_milliseconds = 2e-3;
  const double read = std::abs(milliseconds);
  const double mended = std::max(read - 1e3 * std::abs(delay), std::min(read, least_milliseconds));
  milliseconds = static_cast<float>(std::copysign(mended, milliseconds));
}

}  // namespace coalesce
