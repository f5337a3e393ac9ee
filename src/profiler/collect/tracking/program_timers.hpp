#pragma once

#include <cuda.h>

#include <mutex>
#include <unordered_map>

namespace coalesce {

// Takes the time that the collector costs out of what the program reads from its own events, so that an
// autotuner chooses as it would alone. Safe across threads.
class ProgramTimers {
 public:
  // All of the context's streams stood still for this long.
  void context_delayed(CUcontext context, double seconds);
  void stream_delayed(CUstream stream, double seconds);

  void recorded(CUevent event, CUcontext context, CUstream stream);
  void mend(float& milliseconds, CUevent start, CUevent end);

 private:
  // The delays so far, when an event was recorded.
  struct Mark {
    CUcontext context = nullptr;
    CUstream stream = nullptr;
    double of_context = 0;
    double of_stream = 0;
  };

  std::mutex mutex_;
  std::unordered_map<CUcontext, double> context_delays_;
  std::unordered_map<CUstream, double> stream_delays_;
  std::unordered_map<CUevent, Mark> marks_;  // the driver gives a destroyed event's handle out again
};

}  // namespace coalesce
