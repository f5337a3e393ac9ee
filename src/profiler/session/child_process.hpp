#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/process.hpp"
#include "session/signal_witness.hpp"

namespace coalesce {

using common::Environment;

// The program to profile could not be found or started.
class StartError : public std::runtime_error {
 public:
  // A shell's exit statuses for the two.
  static constexpr int cannot_start = 126, not_found = 127;

  StartError(const std::string& program, int error);

  int status;
};

// As a shell would find it. Throws StartError.
std::filesystem::path find_program(const std::string& name);

// The user's program. It shares our terminal and streams, and gets the signals that are sent to us.
class ChildProcess {
 public:
  struct Ending {
    int status = 0;  // 128 + the signal if it was killed
    bool was_killed = false;
    bool was_interrupted = false;  // a signal came from outside, whatever the program made of it
  };

  ChildProcess(const std::vector<std::string>& command, const Environment& added);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // None if it is still running after `patience`.
  std::optional<Ending> wait(std::chrono::milliseconds patience);

  // SIGTERM, then SIGKILL if it lingers.
  void terminate();

 private:
  void pass_on(const siginfo_t& signal);

  sigset_t watched_{};
  sigset_t original_mask_{};
  pid_t pid_ = 0;
  std::optional<SignalWitness> witness_;
  bool was_interrupted_ = false;
};

}  // namespace coalesce
