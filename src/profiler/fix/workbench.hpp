#pragma once

#include <functional>

#include "fix/fix_options.hpp"
#include "fix/reference.hpp"
#include "fix/search.hpp"
#include "fix/user_build.hpp"

namespace coalesce {

// Builds, runs and profiles the program as its sources are now.
class Workbench {
 public:
  Workbench(const FixOptions& options, RunOptions run);

  // The next three are for the unedited program, and throw FixStopped if it fails.
  void first_build();
  MeasuredBuild first_profile();
  // Learns the results, and adds the times.
  void learn_results(MeasuredBuild& unedited);

  struct Trial {
    const MeasuredBuild& start;  // whose kernels lend their labels
    KnownEdit edit;
    Scrutiny scrutiny = Scrutiny::full;
    std::function<void(bool)> put_edits;  // takes all edits out of the sources, or puts them back
    // By the build. It gives nothing if they are still there.
    std::function<std::string()> why_edits_are_lost = [] { return std::string(); };
  };

  // Builds if the sources have changed, and measures.
  TriedBuild try_sources(const Trial& trial);

  void sources_changed() { is_stale_ = true; }
  // Whether the program is other than the user's own build would make it.
  bool is_stale() const { return is_stale_ || build.has_our_flags(); }
  // With the user's own flags. Throws FixStopped if the build fails.
  void rebuild();

  void describe(FixOutcome& outcome) const;

  UserBuild build;

 private:
  StepResult build_with(UserBuild::Flags flags);
  StepResult check(std::optional<double> most_seconds) const;  // the first has no limit
  std::string scrutinise(const KnownEdit& edit, MeasuredBuild& measured);
  RunMemory memory_without_contraction();
  bool differs_only_by_contraction(const Trial& trial);

  const FixOptions& options_;
  RunOptions run_;
  std::set<std::size_t> run_counts_;  // of the builds that were timed in full
  bool is_stale_ = false;
  bool was_program_made_ = true;  // by the last build
  bool is_predicted_ = false;
  ObservedRun first_profiled_;
  std::optional<Reference> reference_;          // none under the model
  std::optional<ExpectedMemory> uncontracted_;  // of the unedited program, once it has been needed
  double check_seconds_ = 0;
};

}  // namespace coalesce
