#pragma once

#include <functional>

#include "fix/fix_options.hpp"
#include "fix/reference.hpp"
#include "fix/search.hpp"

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

  // Builds, checks the results and measures. `put_edits` takes the edits out of the sources, or puts them
  // back.
  TriedBuild try_sources(const KnownEdit& edit, const std::function<void(bool)>& put_edits);

  void sources_changed() { is_stale_ = true; }
  bool is_stale() const { return is_stale_; }
  // Throws FixStopped if the build fails.
  void rebuild();

  void describe(FixOutcome& outcome) const;

 private:
  StepResult build(const common::Environment& added = {});
  StepResult check(std::optional<double> most_seconds) const;  // the first has no limit
  RunMemory memory_without_contraction();
  bool differs_only_by_contraction(const KnownEdit& edit, const std::function<void(bool)>& put_edits);

  const FixOptions& options_;
  RunOptions run_;
  std::size_t builds_ = 0;
  std::set<std::size_t> run_counts_;  // of the builds that were timed
  bool is_stale_ = false;
  bool is_predicted_ = false;
  ObservedRun first_profiled_;
  RunResult unedited_;
  std::optional<Reference> reference_;  // none under the model
  double check_seconds_ = 0;
};

}  // namespace coalesce
