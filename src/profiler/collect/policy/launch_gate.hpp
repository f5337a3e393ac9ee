#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace coalesce {

// Keeps other threads' launches out while one is sampled, since both engines would count them too.
// Passing costs two atomic operations, and a steady stream of launches cannot starve a sampler.
class LaunchGate {
 public:
  void enter() {
    for (;;) {
      ++passing_;
      if (!closed_ || closer_ == std::this_thread::get_id()) return;
      --passing_;
      const std::lock_guard wait_for_sampler(sampler_);
    }
  }

  void leave() { --passing_; }

  // False if some launch call stays blocked for all of `patience`; the gate is then open again.
  bool close(std::chrono::milliseconds patience) {
    sampler_.lock();
    closer_ = std::this_thread::get_id();
    closed_ = true;
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (passing_ != 0) {
      if (std::chrono::steady_clock::now() > deadline) {
        open();
        return false;
      }
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    return true;
  }

  void open() {
    closed_ = false;
    closer_ = std::thread::id();
    sampler_.unlock();
  }

 private:
  std::mutex sampler_;
  std::atomic<bool> closed_ = false;
  std::atomic<std::thread::id> closer_;  // whose own calls pass
  std::atomic<int> passing_ = 0;
};

}  // namespace coalesce
