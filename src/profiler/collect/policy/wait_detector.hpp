#pragma once

#include <algorithm>
#include <cstdint>

namespace coalesce {

// What a patched kernel did between two looks at its table.
struct KernelActivity {
  bool touched_new_memory = false;
  unsigned reading_instructions = 0;  // loads and atomics that ran
  unsigned storing_instructions = 0;
  bool read_host_memory = false;
};

// Tells a kernel that waits from one that works, by what it does and not by the look of its code. However it
// waits, it soon touches no memory that it has not touched before.
class WaitDetector {
 public:
  // `elapsed` is the time since the launch.
  bool is_waiting(const KernelActivity& activity, bool streams_overlap, double elapsed) {
    if (activity.touched_new_memory) last_progress_ = elapsed;
    expects_help_ = expects_help_ || streams_overlap || activity.read_host_memory;
    const bool only_polls = activity.storing_instructions == 0 && activity.reading_instructions > 0 &&
                            activity.reading_instructions <= most_instructions_of_a_poll;
    // A program with one stream would first have to make another, to reach device memory under the kernel.
    const double patience =
        (only_polls ? seconds_of_polling : seconds_of_other_work) * (expects_help_ ? 1 : 50);
    // The more it has touched, the longer new memory takes to show in the estimate.
    return elapsed - last_progress_ >= std::max(patience, last_progress_ / 4);
  }

  static double seconds_to_next_look(double elapsed) { return std::clamp(elapsed / 8, 250e-6, 50e-3); }

 private:
  static constexpr unsigned most_instructions_of_a_poll = 4;
  static constexpr double seconds_of_polling = 1e-3;
  static constexpr double seconds_of_other_work = 0.2;

  double last_progress_ = 0;
  bool expects_help_ = false;
};

}  // namespace coalesce
