#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/descriptor.hpp"
#include "common/process.hpp"

// Running the build, the program and the checker, with their output kept off the terminal.
namespace coalesce {

constexpr int killed_by = 128;  // plus a signal, as an exit status

// Ends the command. Without a status, the failure is our own.
class FixStopped : public std::runtime_error {
 public:
  explicit FixStopped(const std::string& why, std::optional<int> exit_status = std::nullopt)
      : std::runtime_error(why), status(exit_status) {}

  std::optional<int> status;
};

// From now on Ctrl-C and its like are only noted, so that the sources can be put back.
void defer_interruptions();
// Throws FixStopped, once for each signal. `ending` is the status of a child that got the signal in our
// place.
void stop_if_interrupted(std::optional<int> ending = std::nullopt);

// Reads a pipe on standard input into a file, so that each run can have all of it. Build servers and
// notebooks leave a pipe open and never write to it, so one that holds nothing yet counts as empty.
void keep_piped_input();

enum class Errors { captured, shown };

// While it lives, our children write to it. Each gets the same input: ours if that is a file, or else none.
class CapturedStreams {
 public:
  explicit CapturedStreams(Errors errors = Errors::captured);
  ~CapturedStreams();
  CapturedStreams(const CapturedStreams&) = delete;
  CapturedStreams& operator=(const CapturedStreams&) = delete;

  std::string output() const;
  std::string errors() const;

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  File output_, errors_;
  std::vector<common::Descriptor> earlier_;
  off_t input_position_;
};

// A shell passes no signal on, so its commands outlive it. They would finish an edited build after ours, or
// keep the GPU busy. On destruction, this ends the processes that were orphaned in its time.
class Orphans {
 public:
  Orphans();
  ~Orphans();

  // A step that ends by itself may leave a server running, as compiler caches do.
  void spare() { is_spared_ = true; }

 private:
  std::set<pid_t> earlier_children_;
  bool is_spared_ = false;
};

struct StepResult {
  std::optional<int> status;  // none if it ran out of time
  std::string output;
  std::string errors;
  double seconds = 0;

  std::string text() const { return output + "\n" + errors; }
};

// Throws StartError or FixStopped.
StepResult run_step(const std::vector<std::string>& command, const common::Environment& added = {},
                    std::optional<double> most_seconds = std::nullopt, Errors errors = Errors::captured);

inline std::vector<std::string> through_shell(const std::string& line) { return {"/bin/sh", "-c", line}; }

// The first line that speaks of an error, or else the last.
std::string telling_line(const std::string& log);

}  // namespace coalesce
