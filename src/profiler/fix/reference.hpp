#pragma once

#include "compare/expected_files.hpp"
#include "compare/expected_memory.hpp"
#include "fix/measured_build.hpp"
#include "fix/program_runs.hpp"

namespace coalesce {

// What plain runs of a program do, as the standard for another build of it.
class Reference {
 public:
  struct Settings {
    std::optional<std::size_t> runs;  // timed, of each build; none: until the noise settles
    bool compares_results = true;     // otherwise a build only has to succeed
    std::string failure;              // what to say if the program fails
  };

  // Runs the program, and adds its times to `measured`. Throws FixStopped if it fails.
  Reference(RunOptions program, Settings settings, MeasuredBuild& measured, const ObservedRun* profiled);

  // Runs `other`, and gives `measured` its comparison and, unless the results differ, its times. The
  // comparison names a change of rounding only where the order of threads cannot be the cause.
  void judge(const RunOptions& other, const KnownEdit& edit, MeasuredBuild& measured) const;

  // The same, with memory left out and rounding allowed.
  void judge_beside_memory(const RunOptions& other, MeasuredBuild& measured) const;

  // Adds a rough time to `measured`, and compares nothing. Returns how the run failed.
  std::string glance_at(const RunOptions& other, MeasuredBuild& measured) const;

  ObservedRun watch(const RunOptions& program) const;
  ExpectedMemory as_expected(RunMemory watched) const { return {std::move(watched), fresh_byte_}; }

  double usual_seconds() const { return usual_seconds_; }

 private:
  std::string fault_of(const ObservedRun& run) const { return fault_in(run, failures_); }
  bool has_enough_times(const MeasuredBuild& measured, double seconds_spent) const;
  void learn_output(const ObservedRun& run);
  void learn_timings(const ObservedRun& slowed);
  void learn_memory();
  std::optional<ObservedRun> first_watched_run();
  bool output_varies() const { return text_->varies() || files_->varies(); }

  Slack judge_memory(const RunOptions& other, const KnownEdit& edit, Comparison& found) const;
  void judge_output(const RunOptions& other, const Slack& slack, MeasuredBuild& measured) const;
  std::string difference_in(const ObservedRun& run, const Slack& slack, Comparison& found) const;
  VerifiedBy evidence_beside_memory(const Comparison& found) const;

  RunOptions program_;
  Settings settings_;
  std::vector<Failure> failures_;
  std::vector<OutputArgument> outputs_;
  double usual_seconds_ = 0;
  bool is_noisy_ = false;
  std::optional<ExpectedText> text_;
  std::optional<ExpectedFiles> files_;
  std::optional<ExpectedMemory> memory_;
  std::optional<std::uint8_t> fresh_byte_;  // none: the program needs new memory to be zero
  std::string why_no_memory_;
};

}  // namespace coalesce
