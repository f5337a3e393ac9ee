#include "compare/heir.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <system_error>
#include <thread>

#include "common/process.hpp"

namespace coalesce {

Heir::Heir(const std::function<void()>& duty) {
  auto [watched, held] = common::make_pipe();
  lifeline_ = std::move(held);
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (pid_ > 0) return;
  // A kill of our group, or of every process with our name, must miss it.
  setsid();
  prctl(PR_SET_NAME, "file-keeper");
  lifeline_ = {};
  char unused = 0;
  if (TEMP_FAILURE_RETRY(read(watched.get(), &unused, 1)) == 0) duty();
  _exit(0);
}

Heir::~Heir() {
  if (pid_ > 0 && kill(pid_, SIGKILL) == 0) TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

void kill_processes_with(const std::string& variable, const std::string& value) {
  const std::string wanted = variable + '=' + value;
  // A process may start another just before it ends.
  for (bool found_any = true; found_any; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    found_any = false;
    for (const std::filesystem::directory_entry& process : std::filesystem::directory_iterator("/proc")) {
      const std::string name = process.path().filename();
      if (name.find_first_not_of("0123456789") != std::string::npos) continue;
      std::ifstream environment(process.path() / "environ");
      for (std::string setting; std::getline(environment, setting, '\0');)
        found_any |= setting == wanted && kill(std::stoi(name), SIGKILL) == 0;
    }
  }
}

}  // namespace coalesce
