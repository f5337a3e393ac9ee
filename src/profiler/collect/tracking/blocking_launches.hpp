#pragma once

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <string_view>

namespace coalesce {

// Under CUDA_LAUNCH_BLOCKING=1 a scout could not be halted, nor a launch timed. So the driver is told not to
// block, and the collector waits for each of the program's launches instead.
class BlockingLaunches {
 public:
  // Before the driver reads its settings.
  static void take_over() {
    const char* given = std::getenv(variable);
    if (given == nullptr || (given != std::string_view("1") && given != std::string_view(taken_over))) return;
    are_taken_over_ = setenv(variable, taken_over, 1) == 0;
  }

  // At a launch, by when the program can have its own value back.
  static bool must_wait() {
    if (!are_taken_over_) return false;
    std::call_once(gave_back_, [] { setenv(variable, "1", 1); });
    return true;
  }

 private:
  static constexpr const char* variable = "CUDA_LAUNCH_BLOCKING";
  // The driver reads it as 0, and the collector in a process that is started meanwhile as 1.
  static constexpr const char* taken_over = "00";

  static inline std::atomic<bool> are_taken_over_ = false;
  static inline std::once_flag gave_back_;
};

}  // namespace coalesce
