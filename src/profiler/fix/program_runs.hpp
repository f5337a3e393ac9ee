#pragma once

#include "compare/file_journal.hpp"
#include "compare/run_memory.hpp"
#include "fix/steps.hpp"

// One run of the user's program, with its output kept off the terminal and its files put back afterwards.
// All of it throws StartError or FixStopped.
namespace coalesce {

struct ObservedRun : StepResult {
  Recording recording;
  std::vector<WrittenFile> files;
  RunMemory memory;  // only of a watched run
};

ObservedRun profiled_run(const RunOptions& program);

// No kernel is instrumented, so the run is as short as a plain one and its caches are as warm.
ObservedRun timed_run(const RunOptions& program, std::optional<double> most_seconds);

// Its times mean nothing. `usual_seconds` is how long a whole plain run takes.
ObservedRun watched_run(const RunOptions& program, std::uint8_t fresh_byte,
                        std::vector<OutputArgument> outputs, double usual_seconds);

std::vector<OutputArgument> outputs_in(const Recording& profile);

// The check finds the files that `program` has just written, if that is given. The first one keeps its own
// files, since it may save the results that later ones compare with.
StepResult run_check(const std::string& check, const RunOptions* program, std::optional<double> most_seconds,
                     bool is_first);

// An edit that makes the program hang must not hang us.
inline double patience_for(double usual_seconds) { return 10 * usual_seconds + 30; }

void require_success(const StepResult& step, const std::string& what);
std::string how_it_failed(const std::string& subject, const StepResult& step);

// How the run failed, apart from the `known` failures of CUDA calls. Empty if it did not.
std::string fault_in(const ObservedRun& run, const std::vector<Failure>& known);

}  // namespace coalesce
