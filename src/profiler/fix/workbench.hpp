#pragma once

#include "fix/expected_output.hpp"
#include "fix/fix_options.hpp"
#include "fix/search.hpp"
#include "fix/steps.hpp"

namespace coalesce {

// Builds, runs and profiles the program as its sources are now.
class Workbench {
 public:
  Workbench(const FixOptions& options, RunOptions run);

  // The next three are for the unedited program, and throw FixStopped if it fails.
  // With `show_commands`, make is asked to run and print every command. Returns what the build printed.
  std::string first_build(bool show_commands);
  MeasuredBuild first_profile();
  // Learns the results, and adds the times.
  void learn_results(MeasuredBuild& unedited);

  // Builds, checks the results and measures.
  TriedBuild try_sources();

  void sources_changed() { is_stale_ = true; }
  bool is_stale() const { return is_stale_; }
  // Throws FixStopped if the build fails.
  void rebuild();

  void describe(FixOutcome& outcome) const;

 private:
  struct ObservedRun : StepResult {
    Recording recording;
  };

  StepResult build(const common::Environment& added = {});
  ObservedRun profile() const;
  ObservedRun time_kernels(std::optional<double> most_seconds) const;
  // Both are empty if nothing is wrong.
  std::string fault_in(const ObservedRun& run) const;
  std::string failed_check() const;

  const FixOptions& options_;
  RunOptions run_;
  std::size_t builds_ = 0;
  bool is_stale_ = false;
  bool is_predicted_ = false;
  std::string first_profiled_output_;
  RunResult unedited_;
  std::optional<ExpectedOutput> expected_;
  double run_seconds_ = 0;  // of the unedited program
  double check_seconds_ = 0;
};

}  // namespace coalesce
