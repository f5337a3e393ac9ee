#pragma once

#include <chrono>
#include <filesystem>
#include <string>

namespace coalesce {

// Not TMPDIR, which may differ between processes that share a GPU.
constexpr const char* shared_lock_folder = "/tmp";

// Only one process at a time can hold a GPU's counters, and taking them is slow. So a collector keeps them
// until another one (a child process, another rank) asks. The locks go with the process if it dies.
class CounterLease {
 public:
  CounterLease(const std::filesystem::path& folder, const std::string& gpu);
  ~CounterLease();
  CounterLease(const CounterLease&) = delete;
  CounterLease& operator=(const CounterLease&) = delete;

  bool acquire(std::chrono::milliseconds patience);
  bool is_wanted_elsewhere() const;
  void release();

 private:
  int held_;
  int wanted_;
};

}  // namespace coalesce
