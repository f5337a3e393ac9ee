#pragma once

#include <chrono>
#include <mutex>
#include <set>
#include <string>

namespace check {

// Words how far a run has come, but only once it has been silent for a while.
class Progress {
 public:
  using Clock = std::chrono::steady_clock;
  Progress(std::size_t files, Clock::time_point start) : files_(files), last_line_(start) {}

  // For each view that is about to be parsed, from any thread. Empty if there is nothing to print.
  std::string line(const std::string& file, const std::string& view, Clock::time_point now) {
    const std::lock_guard lock(mutex_);
    started_.insert(file);
    if (now - last_line_ < silence) return "";
    last_line_ = now;
    return "aligned-check: [" + std::to_string(started_.size()) + "/" + std::to_string(files_) + "] " + file +
           " (" + view + ")\n";
  }

 private:
  static constexpr std::chrono::seconds silence{5};

  std::size_t files_;
  Clock::time_point last_line_;
  std::set<std::string> started_;
  std::mutex mutex_;
};

}  // namespace check
