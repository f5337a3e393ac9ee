#include "session/signal_witness.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <string>

namespace coalesce {
namespace {

std::uint64_t pending_signals(pid_t pid) {
  std::ifstream status("/proc/" + std::to_string(pid) + "/status");
  std::uint64_t pending = 0;
  for (std::string word; status >> word;) {
    if (word == "ShdPnd:") status >> std::hex >> pending;
  }
  return pending;
}

}  // namespace

SignalWitness::SignalWitness(const sigset_t& watched) : watched_(watched) { start(); }

// Not a fork of ours, which `pkill coalesce-report` would hit too. It ends when its input does, so with us.
void SignalWitness::start() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &watched_);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  std::string program = "/bin/cat";
  const std::array<char*, 2> arguments{program.data(), nullptr};
  const std::array<char*, 1> environment{nullptr};
  if (posix_spawn(&pid_, program.c_str(), &files, &attributes, arguments.data(), environment.data()) != 0)
    pid_ = 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[0]);
  input_ = ends[1];
}

void SignalWitness::stop() {
  if (input_ >= 0) close(input_);
  if (pid_ > 0 && kill(pid_, SIGKILL) == 0) waitpid(pid_, nullptr, 0);
  input_ = -1;
  pid_ = 0;
}

bool SignalWitness::also_got(int signal) {
  if (const std::uint64_t pending = pending_signals(pid_); pending != 0) {
    unclaimed_ |= pending;
    // Only a new process has none pending.
    stop();
    start();
  }
  const std::uint64_t bit = 1ULL << static_cast<unsigned>(signal - 1);
  const bool got_it = (unclaimed_ & bit) != 0;
  unclaimed_ &= ~bit;
  return got_it;
}

}  // namespace coalesce
