#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/descriptor.hpp"

// Starting other programs. POSIX only.
namespace common {

using Environment = std::map<std::string, std::string>;  // on top of our own

// The end to read, and the end to write; exec closes both. Throws std::system_error.
std::pair<Descriptor, Descriptor> make_pipe(int flags = 0);

struct SpawnOptions {
  Environment added;
  int input = -1, output = -1, errors = -1;   // descriptors for its three streams; negative: it shares ours
  const sigset_t* blocked_signals = nullptr;  // null: none
};

// Starts a program, found as a shell would find it. Throws std::system_error with exec's own reason.
pid_t spawn(const std::vector<std::string>& command, const SpawnOptions& options = {});

// waitpid's status as a shell reports it: 128 + the signal for a process that was killed.
int shell_status(int wait_status);

struct ProcessResult {
  int status = 0;      // 127 if it could not be started; 137 if it ran out of time
  std::string output;  // both streams
};

// Runs a program to its end, with no input.
ProcessResult run_process(const std::vector<std::string>& command, const Environment& added = {},
                          std::optional<std::chrono::milliseconds> patience = std::nullopt);

}  // namespace common
