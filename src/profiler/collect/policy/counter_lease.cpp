#include "collect/policy/counter_lease.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

namespace coalesce {
namespace {

int open_lock(const std::filesystem::path& folder, const std::string& gpu, const char* role) {
  const auto path = folder / ("coalesce-report-" + std::to_string(getuid()) + "-" + gpu + role);
  return open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
}

}  // namespace

CounterLease::CounterLease(const std::filesystem::path& folder, const std::string& gpu)
    : held_(open_lock(folder, gpu, ".held")), wanted_(open_lock(folder, gpu, ".wanted")) {}

CounterLease::~CounterLease() {
  close(held_);
  close(wanted_);
}

bool CounterLease::acquire(std::chrono::milliseconds patience) {
  // Without lock files there is no queue, and CUPTI itself will say if the counters are taken.
  if (held_ < 0 || wanted_ < 0) return true;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  flock(wanted_, LOCK_SH);
  bool acquired = flock(held_, LOCK_EX | LOCK_NB) == 0;
  while (!acquired && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    acquired = flock(held_, LOCK_EX | LOCK_NB) == 0;
  }
  flock(wanted_, LOCK_UN);
  return acquired;
}

bool CounterLease::is_wanted_elsewhere() const {
  if (wanted_ < 0) return false;
  if (flock(wanted_, LOCK_EX | LOCK_NB) != 0) return true;
  flock(wanted_, LOCK_UN);
  return false;
}

void CounterLease::release() { flock(held_, LOCK_UN); }

}  // namespace coalesce
