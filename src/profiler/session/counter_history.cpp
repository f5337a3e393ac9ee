#include "session/counter_history.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>

namespace coalesce {
namespace {

std::string stamp_file() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::size_t gpus = visible == nullptr ? 0 : std::hash<std::string>()(visible);
  return "/tmp/coalesce-report-" + std::to_string(getuid()) + "-" + std::to_string(gpus) + ".worked";
}

bool mentions_a_profiler(const std::filesystem::path& file) {
  constexpr std::array marks{"nvperf", "nsight-", "dcgm", "nv-hostengine"};
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (std::ranges::any_of(marks, [&](const char* mark) { return line.find(mark) != std::string::npos; }))
      return true;
  }
  return false;
}

bool a_profiler_is_running() {
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().find_first_not_of("0123456789") != std::string::npos) continue;
    // Of other users' processes, only the name can be read.
    if (mentions_a_profiler(entry->path() / "comm") || mentions_a_profiler(entry->path() / "maps"))
      return true;
  }
  return false;
}

}  // namespace

bool counters_surely_work() {
  constexpr std::time_t trusted_seconds = 600;
  struct stat stamp{};
  return lstat(stamp_file().c_str(), &stamp) == 0 && stamp.st_uid == getuid() &&
         std::time(nullptr) - stamp.st_mtime < trusted_seconds && !a_profiler_is_running();
}

void remember_whether_counters_worked(const Recording& recording) {
  unlink(stamp_file().c_str());
  const bool worked =
      access("/dev/nvidiactl", F_OK) == 0 &&
      std::ranges::any_of(recording.kernels, [](const Kernel& kernel) { return !kernel.counters.empty(); });
  if (worked) close(open(stamp_file().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

}  // namespace coalesce
