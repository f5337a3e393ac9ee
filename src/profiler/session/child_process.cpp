#include "session/child_process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <system_error>
#include <thread>

namespace coalesce {

StartError::StartError(const std::string& program, int error)
    : std::runtime_error(
          "cannot run " + program + ": " + std::strerror(error) +
          (error == ENOENT && program.find('/') == std::string::npos && access(program.c_str(), X_OK) == 0
               ? ". For the one in this folder, write ./" + program
               : "")),
      status(error == ENOENT || error == ENOTDIR ? not_found : cannot_start) {}

std::filesystem::path find_program(const std::string& name) {
  const auto why_not = [](const std::filesystem::path& path) {
    std::error_code ignored;
    if (access(path.c_str(), X_OK) != 0) return errno;
    return std::filesystem::is_directory(path, ignored) ? EISDIR : 0;
  };
  if (name.find('/') != std::string::npos) {
    if (const int error = why_not(name)) throw StartError(name, error);
    return name;
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "/usr/bin:/bin");
  for (std::string folder; !name.empty() && std::getline(folders, folder, ':');) {
    if (auto candidate = std::filesystem::path(folder) / name; why_not(candidate) == 0) return candidate;
  }
  throw StartError(name, ENOENT);
}

ChildProcess::ChildProcess(const std::vector<std::string>& command, const Environment& added) {
  // If our own parent ignores SIGCHLD, the status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  sigemptyset(&watched_);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    sigaddset(&watched_, signal);
  sigprocmask(SIG_BLOCK, &watched_, &original_mask_);
  try {
    pid_ = common::spawn(command, {.added = added, .blocked_signals = &original_mask_});
  } catch (const std::system_error& error) {
    throw StartError(command.front(), error.code().value());
  }
  witness_.emplace(watched_);
}

ChildProcess::~ChildProcess() {
  // A signal that came with the one that ended the program must not cost the report.
  const timespec no_wait{};
  while (sigtimedwait(&watched_, nullptr, &no_wait) > 0) {
  }
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
}

// Unless the program has it already, from the terminal or from a kill of the whole group.
void ChildProcess::pass_on(const siginfo_t& signal) {
  // `timeout` and job schedulers signal us first, and the rest a moment later.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  sigset_t repeat{};
  sigemptyset(&repeat);
  sigaddset(&repeat, signal.si_signo);
  const timespec no_wait{};
  sigtimedwait(&repeat, nullptr, &no_wait);

  const bool is_from_keyboard =
      signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
  const bool went_to_group = (witness_ && witness_->also_got(signal.si_signo)) || is_from_keyboard;
  const bool has_it = went_to_group && getpgid(pid_) == getpgrp();
  if (!has_it && signal.si_pid != pid_) kill(pid_, signal.si_signo);
}

std::optional<ChildProcess::Ending> ChildProcess::wait(std::chrono::milliseconds patience) {
  const timespec timeout{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
  siginfo_t info{};
  if (const int signal = sigtimedwait(&watched_, &info, &timeout); signal > 0 && signal != SIGCHLD) {
    was_interrupted_ = was_interrupted_ || signal == SIGINT || signal == SIGTERM;
    pass_on(info);
  }
  int status = 0;
  if (waitpid(pid_, &status, WNOHANG) != pid_) return std::nullopt;
  return Ending{common::shell_status(status), WIFSIGNALED(status), was_interrupted_};
}

void ChildProcess::terminate() {
  using namespace std::chrono_literals;
  kill(pid_, SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (!wait(50ms)) {
    if (std::chrono::steady_clock::now() > deadline) kill(pid_, SIGKILL);
  }
}

}  // namespace coalesce
