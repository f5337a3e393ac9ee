#pragma once

#include <map>
#include <memory>

#include "analysis/results/fix_outcome.hpp"

namespace coalesce {

// A smaller gain is not believed, however well the runs agree.
constexpr double least_gain = 0.02;

// One build of the program: a profile, and the cost of its kernels in each of several runs.
struct MeasuredBuild {
  void take_profile(Recording profile);
  // The first stands in for the profile, until there is one.
  void add_times(const Recording& timed, double whole_seconds);

  // In each run, over all launches.
  std::vector<double> totals_of(const Labels& kernels) const;
  // Whether more runs would tell nothing new about the cost.
  bool has_settled() const;

  const KernelResult* kernel(const std::string& label) const;  // null if it was not launched
  bool knows_cost_of(const std::string& kernel) const;
  // Whether a kernel went untimed in all runs, so that only a profile can give its cost.
  bool needs_profile() const;
  // The model's cost of a kernel may lack the very memory that a fix is about.
  bool can_judge(const Fix& fix, const std::string& kernel) const;
  Labels kernels() const;
  std::set<std::string> names_of(const Labels& kernels) const;  // demangled

  // The kernels of an earlier build, whose labels stay although an edit changes a signature or moves a line.
  std::shared_ptr<const RunResult> namesakes;
  bool keeps_launches = true;  // as in KnownEdit
  std::optional<double> cost_to_beat;
  Recording recording;
  RunResult run;
  bool is_predicted = false;
  Comparison comparison;                                    // with the unedited program
  std::vector<std::map<std::string, double>> costs;         // of one launch, for each run and kernel
  std::vector<double> run_seconds;                          // of the whole program, in each timed run
  std::map<std::string, std::set<std::size_t>> untimed_in;  // the runs whose cost of a kernel is borrowed
};

Labels kernels_of_both(const MeasuredBuild& before, const MeasuredBuild& after);

// Whether some of its cost has become unknown, which would look like a gain.
bool lost_sight_of(const std::string& kernel, const MeasuredBuild& before, const MeasuredBuild& after);

// From each build's costs in its runs.
CostChange change_between(const std::vector<double>& before, const std::vector<double>& after);

// Of those of the kernels whose cost both know; one that a build does not launch costs it nothing. Each
// counts with the launches that it had before, because a program that runs for a set time launches a faster
// kernel more often.
CostChange cost_change(const MeasuredBuild& before, const MeasuredBuild& after, const Labels& kernels);

}  // namespace coalesce
