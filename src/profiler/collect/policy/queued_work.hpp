#pragma once

#include <algorithm>

namespace coalesce {

// Whether a piece of work needs the program to go on before it can end.
enum class Waiting { never, perhaps, surely };

// What has been queued in a context since it was last idle. That says how long a thread may be held until
// it is idle again: work that cannot wait ends by itself, and other work is given only its usual time.
class QueuedWork {
 public:
  static constexpr double longest_patience = 30;

  void add(Waiting waiting, double expected_seconds) {
    waiting_ = std::max(waiting_, waiting);
    expected_seconds_ += expected_seconds;
  }

  double patience() const {
    constexpr double least_patience = 20e-3;
    if (waiting_ == Waiting::never) return longest_patience;
    return waiting_ == Waiting::surely ? 0
                                       : std::min(least_patience + 2 * expected_seconds_, longest_patience);
  }

 private:
  Waiting waiting_ = Waiting::never;
  double expected_seconds_ = 0;
};

}  // namespace coalesce
